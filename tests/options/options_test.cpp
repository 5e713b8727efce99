#include "options/options.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <random>

#include "base/text.hpp"
#include "base/units.hpp"
#include "options/events.hpp"
#include "options/table.hpp"

namespace hotseam {
namespace {

Options parsed(std::string_view text) {
  Result<Options> options = parse_agent_options(text);
  if (!options) throw std::runtime_error(options.error().message);
  return *options;
}

template <class T>
void check_refused(const Result<T>& result, const std::string& quoted, const std::string& advice) {
  const std::string message = result ? "accepted" : result.error().message;
  BOOST_CHECK_MESSAGE(message.find(quoted) != std::string::npos && message.find(advice) != std::string::npos,
                      "expected " << quoted << " and " << advice << " in: " << message);
}

BOOST_AUTO_TEST_SUITE(option_parser)

BOOST_AUTO_TEST_CASE(no_options_mean_cpu_every_10_ms_into_html) {
  const Options options = parsed("");
  BOOST_CHECK(options.sampling.clock == CpuClock::best && options.sampling.events.interval(Event::cpu) == 10'000'000);
  BOOST_CHECK_EQUAL(default_file(options.format), "hotseam-%p.html");
}

BOOST_AUTO_TEST_CASE(reads_a_launch_line_of_async_profiler) {
  const Options options =
      parsed("start,event=itimer,interval=500us,timeout=30,jstackdepth=64,cstack=vm,threads,title=a=b,file=p.html");
  BOOST_CHECK(options.sampling.clock == CpuClock::timer && options.view.threads && !options.view.lines);
  BOOST_CHECK_EQUAL(options.sampling.events.interval(Event::cpu), 500'000U);
  BOOST_CHECK_EQUAL(options.sampling.timeout_ns, 30'000'000'000U);
  BOOST_CHECK_EQUAL(options.sampling.max_depth, 64U);
  BOOST_CHECK_EQUAL(options.view.title + " " + options.file, "a=b p.html");
  BOOST_CHECK(options.notes.size() == 1 && options.notes[0].find("'cstack=vm'") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_refusal_quotes_the_option_and_gives_a_remedy) {
  const std::vector<std::pair<std::string, std::string>> cases{{"intreval=1ms", "'interval'"},
                                                               {"--lines", "'lines'"},
                                                               {"interval=10mss", "'10ms'"},
                                                               {"interval=10", "100us to 60s"},
                                                               {"interval=-1ms", "such as 10ms"},
                                                               {"interval=1.2.3s", "such as 10ms"},
                                                               {"timeout=999999999d", "too long"},
                                                               {"event=cpuu", "'cpu'"},
                                                               {"jstackdepth=0", "from 1 to"},
                                                               {"threads=yes", "write 'threads'"},
                                                               {"file=", "'file=FILE'"}};
  for (const auto& [option, advice] : cases) check_refused(parse_agent_options("ann," + option), quote(option), advice);
  check_refused(parse_agent_options("event=deopt,nodeopt"), "'nodeopt'", "remove one");
  check_refused(parse_agent_options("nodeopt,event=deopt"), "'event=deopt'", "remove one");
}

BOOST_AUTO_TEST_CASE(a_doubled_letter_in_any_name_leads_back_to_it) {
  for (const OptionSpec& spec : option_table()) {
    for (size_t at = 0; at < spec.name.size(); ++at) {
      const std::string slip = std::string(spec.name).insert(at, 1, spec.name[at]);
      check_refused(parse_agent_options(slip), quote(slip), "did you mean " + quote(spec.name));
    }
  }
}

BOOST_AUTO_TEST_CASE(nothing_far_is_suggested) {
  for (const std::string text : {"zzzzqqq", "x", "event=zzzzqqq", "interval=5zzz", "timeout=5k", "xlog=zzzzqqq"}) {
    const Result<Options> options = parse_agent_options(text);
    BOOST_TEST((!options && options.error().message.find("did you mean") == std::string::npos), text);
  }
  check_refused(output_format(parsed("file=c.png")), "'c.png'; the endings", ".html");
}

BOOST_AUTO_TEST_CASE(any_text_gives_usable_options_or_one_printable_line) {
  const std::vector<std::string> pieces{
      "interval=", "timeout=", "jstackdepth=", "lines", "event=alloc", "wall=", "lock", "nativemem=", "k",   ",", "=",
      "0",         "7",        "99999",        ".",     "ms",          "s",     "\n",   " ",          "\xff"};
  std::mt19937 random(7);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text = pieces[random() % 8];
    for (size_t count = random() % 6; count > 0; --count) text += pieces[random() % pieces.size()];
    const Result<Options> options = parse_agent_options(text);
    accepted += options ? 1 : 0;
    const bool sound =
        options ? options->sampling.events.interval(Event::cpu) >= 100'000 && options->sampling.max_depth > 0 &&
                      options->sampling.events.intervals[index_of(Event::wall)].value_or(100'000) >= 100'000 &&
                      options->sampling.events.has(options->view.event)
                : printable(options.error().message) == options.error().message;
    BOOST_REQUIRE_MESSAGE(sound, quote(text));
  }
  BOOST_CHECK(accepted > 100 && accepted < 4900);
}

BOOST_AUTO_TEST_CASE(any_value_survives_the_agents_string) {
  BOOST_TEST(parsed(R"( include = *Map<K\, V>* ,lines)").view.include.at(0) == "*Map<K, V>*");
  BOOST_TEST(parsed(R"(title=a\x23\\,lines)").view.title == R"(a\x23\)");
  const std::vector<std::string> pieces{",", "\\", " ", "\n", "=", "\"", "'", "a", ",xlog=", "stop", "\xff"};
  std::mt19937 random(10);
  for (int round = 0; round < 5000; ++round) {
    std::string value;
    for (size_t count = 1 + random() % 6; count > 0; --count) value += pieces[random() % pieces.size()];
    const Options options = parsed("title=" + escape_option_value(value) + ",file=" + escape_option_value(value));
    BOOST_REQUIRE_MESSAGE(options.view.title == value && options.file == value, quote(value));
  }
}

BOOST_AUTO_TEST_CASE(durations_are_exact_and_survive_formatting) {
  BOOST_CHECK_EQUAL(*parse_duration("1.5s", 1), 1'500'000'000U);
  BOOST_CHECK_EQUAL(*parse_duration("0.25US", 1), 250U);
  BOOST_CHECK_EQUAL(*parse_duration("2h", 1), 7'200'000'000'000U);
  BOOST_CHECK_EQUAL(format_duration(10'000'000), "10 ms");
  std::mt19937_64 random(8);
  for (int round = 0; round < 1000; ++round) {
    uint64_t nanoseconds = random() % 100'000;
    for (size_t zeros = random() % 12; zeros > 0; --zeros) nanoseconds *= 10;
    BOOST_REQUIRE_EQUAL(*parse_duration(format_duration(nanoseconds), kSecond), nanoseconds);
  }
}

BOOST_AUTO_TEST_CASE(the_format_comes_from_its_name_or_the_ending) {
  BOOST_CHECK(*output_format(parsed("file=a.b/c.folded")) == Format::collapsed);
  BOOST_CHECK(*output_format(parsed("file=c.hsr")) == Format::recording);
  BOOST_CHECK(*output_format(parsed("file=c.txt,flamegraph")) == Format::html);
  for (const std::string stream : {"/dev/stderr", "/dev/stdout", "/dev/fd/3", "/proc/1/fd/1"}) {
    BOOST_CHECK(*output_format(parsed("file=" + stream)) == Format::text);
    BOOST_CHECK(*output_format(parsed("collapsed,file=" + stream)) == Format::collapsed);
  }
  check_refused(output_format(parsed("file=/dev/shm/c")), "'/dev/shm/c'", "'/dev/shm/c.html'");
  check_refused(output_format(parsed("file=c.htlm")), "'c.htlm'", "'c.html'");
  check_refused(output_format(parsed("file=c.hsr,collapsed")), "'c.hsr'", "another ending");
}

BOOST_AUTO_TEST_CASE(file_names) {
  setenv("TZ", "UTC", 1);
  tzset();
  BOOST_CHECK_EQUAL(*expand_file_pattern("%p-%t-%%p", 42, 86400 + 3661), "42-19700102-010101-%p");
  check_refused(expand_file_pattern("a%x", 1, 0), "'%x'", "%p");
  check_refused(expand_file_pattern("a%", 1, 0), "'%'", "%p");
  BOOST_CHECK_EQUAL(recording_path_for("a.b/c.d.html"), "a.b/c.d.hsr");
  BOOST_CHECK_EQUAL(recording_path_for("a.b/c"), "a.b/c.hsr");
}

BOOST_AUTO_TEST_CASE(view_flags_carry_what_convert_needs_and_no_more) {
  const std::vector<std::string> expected{"--collapsed", "--lines", "--title=-x y", "--include=a*", "--exclude=b"};
  BOOST_CHECK(view_flags(parsed("interval=1ms,collapsed,lines,title=-x y,include=a*,exclude=b")) == expected);
  BOOST_CHECK(view_flags(parsed("debug-dir=/a,debuginfod,debug-dir=/b")) ==
              (std::vector<std::string>{"--debug-dir=/a", "--debug-dir=/b", "--debuginfod"}));
  BOOST_CHECK(view_flags(parsed("event=deopt")) == std::vector<std::string>{"--event=deopt"});
  BOOST_CHECK(view_flags(parsed("event=deopt,event=ctimer")).empty());
  BOOST_CHECK(view_flags(parsed("alloc,live")) == (std::vector<std::string>{"--event=alloc", "--live"}));
  BOOST_CHECK(view_flags(parsed("event=cpu,alloc,live")) == std::vector<std::string>{"--event=cpu"});
  BOOST_CHECK(view_flags(parsed("event=cycles")) == std::vector<std::string>{"--event=cycles"});
}

// "SHOWN: sampling ..."
std::string events_of(std::string_view text) {
  const Options options = parsed(text);
  return options.sampling.events.name_of(options.view.event) + ": " + describe_sampling(options.sampling);
}

BOOST_AUTO_TEST_CASE(events_mean_what_they_do_to_async_profiler_in_any_order) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"event=wall", "wall: sampling wall every 50 ms"},
      {"event=wall,interval=5ms", "wall: sampling wall every 5 ms"},
      {"wall=20m", "wall: sampling wall every 20 ms"},
      {"alloc=0", "alloc: sampling alloc every 512 KiB"},
      {"event=alloc,interval=1m,live", "alloc: sampling alloc every 1 MiB (live)"},
      {"event=lock", "lock: sampling lock every 10 us"},
      {"lock=0,event=lock", "lock: sampling lock in full"},
      {"nativemem", "nativemem: sampling nativemem in full"},
      {"event=page-faults,interval=2k", "page-faults: sampling page-faults every 2000"},
      {"event=cpu,alloc=1m,lock=10ms,interval=1ms",
       "cpu: sampling cpu every 1 ms, alloc every 1 MiB, lock every 10 ms"},
      {"event=alloc,cpu,interval=1ms", "alloc: sampling cpu every 1 ms, alloc every 512 KiB"},
      {"event=wall,ctimer,interval=1ms", "wall: sampling cpu every 10 ms, wall every 1 ms"},
      {"event=wall,wall=1s,cpu,interval=1ms", "wall: sampling cpu every 1 ms, wall every 1 s"},
      {"event=deopt,nativemem=4k", "deopt: sampling cpu every 10 ms, nativemem every 4 KiB"}};
  for (const auto& [text, expected] : cases) {
    std::vector<std::string_view> items = split(text, ',');
    std::sort(items.begin(), items.end());
    do {
      std::string line;
      for (const std::string_view item : items) line.append(item).append(",");
      BOOST_TEST(events_of(line) == expected, line << " gives " << events_of(line));
    } while (std::next_permutation(items.begin(), items.end()));
  }
  BOOST_TEST(events_of("lock,alloc").starts_with("lock: "));
  BOOST_TEST(parsed("wall=20ms,interval=1ms").notes.at(0).find("no effect") != std::string::npos);
  const RecordedEvents events = parsed("lock,cycles,cpu").sampling.events;
  BOOST_CHECK((events.sampled() == std::vector{Event::cpu, Event::lock, Event::perf}) && events.perf_name == "cycles");
  BOOST_CHECK(events.interval(Event::lock) == 10'000 && events.interval(Event::perf) == 1'000'000);
}

BOOST_AUTO_TEST_CASE(events_that_do_not_fit_together_are_refused) {
  check_refused(parse_agent_options("event=ctimer,alluser"), "'alluser'", "event=cpu");
  check_refused(parse_agent_options("live"), "'live'", "add 'alloc'");
  check_refused(parse_agent_options("event=alloc,interval=10ms"), "'interval=10ms' for alloc", "512k");
  check_refused(parse_agent_options("event=cycles,interval=0"), "'interval=0'", "from 1 up");
  check_refused(parse_agent_options("event=cycles,page-faults"), "'cycles'", "remove one");
  check_refused(parse_agent_options("event=pagefaults"), "'event=pagefaults'", "mean 'page-faults'");
  check_refused(parse_agent_options("alloc=2g"), "'alloc=2g'", "at most 1g");
  check_refused(parse_agent_options("alloc="), "'alloc='", "'alloc=BYTES'");
  check_refused(parse_agent_options("wall=20"), "'wall=20'", "100us to 60s");
  check_refused(parse_agent_command("stop,alloc"), "'alloc'", "'event=alloc'");
}

BOOST_AUTO_TEST_CASE(a_stop_picks_among_the_events_of_its_run) {
  const auto after = [](std::string_view command) {
    return parse_agent_command(command, parsed("alloc=1k,lock,live"))->options;
  };
  BOOST_CHECK(after("stop").view.live && after("dump,event=alloc").view.live);
  BOOST_CHECK(view_flags(after("stop,event=lock")) == std::vector<std::string>{"--event=lock"});
  BOOST_CHECK(check_view_is_recorded(after("stop,event=lock")));
  check_refused(check_view_is_recorded(after("stop,event=cpu")), "'cpu'", "it has alloc, lock, deopt");
  check_refused(check_view_is_recorded(after("stop,event=lock,live")), "'live'", "remove it");
  check_refused(check_view_is_recorded(parse_agent_command("stop,live", parsed("alloc"))->options), "'live'",
                "'start'");
}

BOOST_AUTO_TEST_CASE(sizes_and_counts_are_exact_or_refused) {
  BOOST_TEST(*parse_size("3G") == 3'221'225'472U);
  BOOST_TEST(*parse_size("2kb") == 2048U);
  for (const char* bad : {"", "k", "b", "1ib", "-1", "1.5m", "1kk", "1t", "17179869184g", "99999999999999999999"}) {
    BOOST_TEST((!parse_size(bad) && !parse_count(bad)), bad);
  }
  std::mt19937_64 random(9);
  for (int round = 0; round < 1000; ++round) {
    const uint64_t number = 1 + random() % 100'000;
    const uint64_t bytes = number << random() % 40;
    BOOST_REQUIRE_EQUAL(*parse_size(format_exact_size(bytes)), bytes);
    BOOST_REQUIRE_EQUAL(*parse_count(std::to_string(number) + "m"), *parse_count(std::to_string(number) + "000000"));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
