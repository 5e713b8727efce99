#include "base/options.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "base/option_table.hpp"
#include "base/option_values.hpp"
#include "base/text.hpp"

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
  BOOST_CHECK(options.sampling.clock == CpuClock::best && options.sampling.interval_ns == 10'000'000);
  BOOST_CHECK_EQUAL(default_file(options.format), "hotseam-%p.html");
}

BOOST_AUTO_TEST_CASE(reads_a_launch_line_of_async_profiler) {
  const Options options =
      parsed("start,event=itimer,interval=500us,timeout=30,jstackdepth=64,cstack=vm,threads,title=a=b,file=p.html");
  BOOST_CHECK(options.sampling.clock == CpuClock::timer && options.view.threads && !options.view.lines);
  BOOST_CHECK_EQUAL(options.sampling.interval_ns, 500'000U);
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

BOOST_AUTO_TEST_CASE(any_text_gives_usable_options_or_one_printable_line) {
  const std::vector<std::string> pieces{"interval=", "timeout=", "jstackdepth=", "lines", ",",  "=", "0",   "7",
                                        "99999",     ".",        "ms",           "s",     "\n", " ", "\xff"};
  std::mt19937 random(7);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text = pieces[random() % 4];
    for (size_t count = random() % 6; count > 0; --count) text += pieces[random() % pieces.size()];
    const Result<Options> options = parse_agent_options(text);
    accepted += options ? 1 : 0;
    const bool sound = options ? options->sampling.interval_ns >= 100'000 && options->sampling.max_depth > 0
                               : printable(options.error().message) == options.error().message;
    BOOST_REQUIRE_MESSAGE(sound, quote(text));
  }
  BOOST_CHECK(accepted > 100 && accepted < 4900);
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
  BOOST_CHECK(view_flags(parsed("event=deopt")) == std::vector<std::string>{"--event=deopt"});
  BOOST_CHECK(view_flags(parsed("event=deopt,event=ctimer")).empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
