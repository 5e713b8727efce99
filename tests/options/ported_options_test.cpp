// Each of async-profiler 4.5's spellings means the same here, or is in the manual's table of exceptions.
#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <functional>

#include "base/text.hpp"
#include "options/events.hpp"
#include "options/ported.hpp"
#include "tests/scratch_dir.hpp"

namespace hotseam {
namespace {

using Field = std::function<uint64_t(const Options&)>;

struct SameMeaning {
  Field field;
  std::vector<std::pair<std::string, uint64_t>> values;  // as async-profiler reads them
};

uint64_t format_of(const Options& options) {
  return static_cast<uint64_t>(*output_format(options));
}

constexpr auto kHtml = static_cast<uint64_t>(Format::html);
constexpr auto kCollapsed = static_cast<uint64_t>(Format::collapsed);
constexpr auto kText = static_cast<uint64_t>(Format::text);
constexpr auto kJfr = static_cast<uint64_t>(Format::jfr);

// clang-format off
std::vector<SameMeaning> same_meanings() {
  return {
    {[](auto& o) { return o.sampling.events.interval(Event::cpu); },
     {{"start", 10'000'000}, {"interval=999999", 999'999}, {"interval=200000n", 200'000}, {"interval=200000ns", 200'000},
      {"interval=500u", 500'000}, {"interval=500us", 500'000}, {"interval=500usec", 500'000}, {"interval=1m", 1'000'000},
      {"interval=1M", 1'000'000}, {"interval=1ms", 1'000'000}, {"interval=5millis", 5'000'000},
      {"interval=2s", 2'000'000'000}, {"interval=2sec", 2'000'000'000}, {"event=itimer,interval=3m", 3'000'000},
      {"event=ctimer,interval=3m", 3'000'000}, {"event=cpu-clock,interval=3m", 3'000'000},
      {"cpu,alloc,interval=3m", 3'000'000}}},
    {[](auto& o) { return o.sampling.events.intervals[index_of(Event::wall)].value_or(0); },
     {{"wall", 50'000'000}, {"wall=0", 50'000'000}, {"event=wall", 50'000'000}, {"wall=20m", 20'000'000},
      {"wall=20M", 20'000'000}, {"wall=200u", 200'000}, {"wall=1s", 1'000'000'000}, {"event=wall,interval=5m", 5'000'000}}},
    {[](auto& o) { return o.sampling.events.intervals[index_of(Event::lock)].value_or(1); },
     {{"lock", 10'000}, {"event=lock", 10'000}, {"lock=0", 0}, {"lock=7", 7}, {"lock=7n", 7}, {"lock=7u", 7'000},
      {"lock=7m", 7'000'000}, {"lock=7s", 7'000'000'000}}},
    {[](auto& o) { return o.sampling.events.intervals[index_of(Event::alloc)].value_or(0); },
     {{"alloc=9", 9}, {"alloc=9b", 9}, {"alloc=9k", 9'216}, {"alloc=9KB", 9'216}, {"alloc=2m", 2'097'152},
      {"alloc=1g", 1'073'741'824}}},
    {[](auto& o) { return o.sampling.events.intervals[index_of(Event::nativemem)].value_or(1); },
     {{"nativemem", 0}, {"event=nativemem", 0}, {"nativemem=2m", 2'097'152}}},
    {[](auto& o) { return o.sampling.events.interval(Event::perf); },
     {{"event=cycles,interval=5000", 5'000}, {"event=cycles,interval=2m", 2'000'000}}},
    {[](auto& o) { return o.sampling.events.intervals[index_of(Event::nativelock)].value_or(1); },
     {{"nativelock", 10'000}, {"nativelock=0", 0}, {"nativelock=7m", 7'000'000}}},
    {[](auto& o) { return o.sampling.events.has(Event::safepoint); }, {{"", 0}, {"ttsp", 1}}},
    {[](auto& o) { return o.sampling.traces.at(0).shortest_ns; }, {{"trace=a.B.c", 0}, {"trace=a.B.c:50ms", 50'000'000}}},
    {[](auto& o) { return o.sampling.timeout_ns / 1'000'000'000; },
     {{"timeout=0", 0}, {"timeout=30", 30}, {"timeout=30s", 30}, {"timeout=30seconds", 30}, {"timeout=2m", 120},
      {"timeout=2min", 120}, {"timeout=2H", 7'200}, {"timeout=1d", 86'400}}},
    {[](auto& o) { return o.sampling.loop_ns / 1'000'000'000; }, {{"loop=45", 45}, {"loop=1m", 60}, {"loop=1hour", 3'600}}},
    {[](auto& o) { return o.sampling.loop_at.value_or(TimeOfDay{}).minute; }, {{"loop=23:30:00", 30}, {"loop=*:15:00", 15}}},
    {[](auto& o) { return o.sampling.max_depth; }, {{"", 2'048}, {"jstackdepth=64", 64}}},
    {[](auto& o) { return o.sampling.events.has(Event::cpu); }, {{"", 1}, {"cpu,alloc", 1}, {"alloc", 0}, {"lock", 0}, {"wall", 0}}},
    {[](auto& o) { return o.sampling.user_time_only; }, {{"", 0}, {"alluser", 1}}},
    {[](auto& o) { return o.view.live; }, {{"alloc", 0}, {"alloc,live", 1}}},
    {[](auto& o) { return o.sampling.tracks_frees; }, {{"nativemem", 1}, {"nativemem,nofree", 0}}},
    {[](auto& o) { return o.view.total; }, {{"total", 1}, {"total,samples", 0}, {"samples,total", 1}}},
    {[](auto& o) { return o.view.tree; }, {{"tree", 1}}},
    {[](auto& o) { return o.view.threads; }, {{"threads", 1}}},
    {[](auto& o) { return o.view.simple; }, {{"simple", 1}}},
    {[](auto& o) { return o.view.dotted; }, {{"dot", 1}}},
    {[](auto& o) { return o.view.signatures; }, {{"sig", 1}}},
    {[](auto& o) { return o.view.annotate; }, {{"ann", 1}}},
    {[](auto& o) { return o.view.libraries; }, {{"lib", 1}}},
    {[](auto& o) { return o.view.reverse; }, {{"reverse", 1}}},
    {[](auto& o) { return o.view.inverted; }, {{"inverted", 1}}},
    {[](auto& o) { return o.view.title == "a=b c"; }, {{"title=a=b c", 1}}},
    {[](auto& o) { return o.view.include.size(); }, {{"include=a*,include=*b", 2}}},
    {[](auto& o) { return o.view.exclude.size(); }, {{"exclude=a*,exclude=*b", 2}}},
    {[](auto& o) { return o.quiet; }, {{"quiet", 1}}},
    {format_of,
     {{"file=a.html", kHtml}, {"file=a.collapsed", kCollapsed}, {"file=a.folded", kCollapsed}, {"file=a.jfr", kJfr}, {"otlp", static_cast<uint64_t>(Format::otlp)},
      {"file=a.txt", kText}, {"file=/dev/stderr", kText}, {"file=a,flamegraph", kHtml}, {"file=a,collapsed", kCollapsed},
      {"file=a,jfr", kJfr}, {"file=a,flat", kText}, {"file=a,flat=10", kText}}},
  };
}
// clang-format on

std::string table_of_exceptions() {
  const std::string manual = test::contents_of(HOTSEAM_SOURCE_DIR "/docs/options.md");
  return manual.substr(manual.find("## Coming from async-profiler"));
}

BOOST_AUTO_TEST_SUITE(ported_launch_lines)

BOOST_AUTO_TEST_CASE(shared_spellings_mean_the_same) {
  for (const auto& [field, values] : same_meanings()) {
    for (const auto& [text, expected] : values) {
      const Result<Options> options = parse_agent_options(text);
      BOOST_REQUIRE_MESSAGE(options, text);
      BOOST_TEST(field(*options) == expected, text << " gives " << field(*options));
      BOOST_TEST(options->notes.empty(), text);
    }
  }
}

BOOST_AUTO_TEST_CASE(every_option_has_its_meaning_checked_or_is_an_exception) {
  constexpr std::string_view kAll =
      "start resume stop dump status metrics list version collapsed flamegraph tree jfr jfropts jfrsync traces flat "
      "otlp samples total chunksize chunktime event timeout loop memlimit alloc tlab nativemem nofree trace lock "
      "nativelock wall proc cpu all interval jstackdepth signal features file log loglevel quiet server fdtransfer "
      "filter include exclude threads sched record-cpu live nobatch alluser cstack clock target-cpu simple dot norm "
      "sig ann lib mcache begin end nostop ttsp title minwidth reverse inverted";
  std::vector<std::string> checked{"stop", "dump", "status"};  // by the tests of attaching
  for (const SameMeaning& meaning : same_meanings()) {
    for (const auto& entry : meaning.values) {
      for (const std::string_view item : split(entry.first, ',')) checked.push_back(GivenOption::parse(item).name);
    }
  }
  const std::string exceptions = table_of_exceptions();
  for (const std::string_view name : split(kAll, ' ')) {
    const bool is_checked = std::find(checked.begin(), checked.end(), name) != checked.end();
    BOOST_TEST(is_checked == (find_option(ported_options(), name) == nullptr), name);
  }
  for (const OptionSpec& spec : ported_options()) {
    const size_t at = exceptions.find("`" + std::string(spec.name) + "`");
    BOOST_REQUIRE_MESSAGE(at != std::string::npos, spec.name);
    const std::string row = exceptions.substr(at, exceptions.find('\n', at) - at);
    const Result<Options> options = parse_agent_options(std::string(spec.name) + (spec.needs_value() ? "=1" : ""));
    BOOST_TEST(row.find(options ? "| Accepted" : "| Refused") != std::string::npos, spec.name);
    BOOST_TEST((options ? options->notes.size() == 1 : options.error().message.starts_with("async-profiler's")));
  }
}

BOOST_AUTO_TEST_CASE(values_that_differ_are_exceptions) {
  const std::string exceptions = table_of_exceptions();
  const auto is_listed = [&](const std::string& text) {
    return exceptions.find("`" + text + "`") != std::string::npos;
  };
  for (const std::string text :
       {"interval=50us", "interval=500k", "interval=0x100000", "alloc=2g", "jstackdepth=200/40", "jstackdepth=20000",
        "live", "event=ctimer,alluser", "loop=::00", "event=Shop.price"}) {
    BOOST_TEST((!parse_agent_options(text) && is_listed(text)), text);
  }
  const std::vector<SameMeaning> differing{
      {[](auto& o) { return o.sampling.events.interval(Event::cpu); }, {{"interval=1min", 60'000'000'000}}},
      {[](auto& o) { return o.sampling.timeout_ns; },
       {{"timeout=500ms", 500'000'000}, {"timeout=010", 10'000'000'000}}},
      {[](auto& o) { return o.sampling.events.interval(Event::perf); }, {{"event=cycles,interval=2k", 2'000}}},
      {[](auto& o) { return o.sampling.events.intervals[index_of(Event::alloc)].value_or(0); },
       {{"event=alloc,interval=1m", 1'048'576}}},
      {[](auto& o) { return o.sampling.timeout_at.value_or(TimeOfDay{}).second; }, {{"timeout=23:30", 0}}}};
  for (const auto& [field, values] : differing) {
    for (const auto& [text, ours] : values)
      BOOST_TEST((field(*parse_agent_options(text)) == ours && is_listed(text)), text);
  }
  BOOST_TEST((!output_format(*parse_agent_options("file=app.log")) && is_listed("file=app.log")));
}

BOOST_AUTO_TEST_CASE(a_variable_in_the_files_name_is_plain_text) {
  setenv("PORTED_HOST", "a,%p", 1);
  const Result<Options> options = parse_agent_options("file=%{PORTED_HOST}-%p-%%{PORTED_HOST}-%{PORTED_UNSET}.html");
  BOOST_TEST(*expand_file_pattern(options->file, 7, 0) == "a,%p-7-%{PORTED_HOST}-{PORTED_UNSET}.html");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
