#include "log/xlog.hpp"

#include <boost/test/unit_test.hpp>
#include <random>
#include <thread>

#include "base/text.hpp"
#include "log/output.hpp"
#include "options/options.hpp"
#include "tests/scratch_dir.hpp"

namespace hotseam::xlog {
namespace {

Config config_of(const std::string& values) {
  const Result<Options> options = parse_agent_options("xlog=" + values);
  BOOST_REQUIRE_MESSAGE(options, values + ": " + (options ? "" : options.error().message));
  return options->xlog;
}

std::string selected_by(const std::string& values) {
  const std::string value = value_for(config_of(values).outputs.at(0));
  return value.substr(0, value.find(':'));
}

Output output_for(const std::string& value) {
  const OutputSpec spec = config_of(value).outputs.at(0);
  Result<LogFile> file = LogFile::open(spec, Role::agent);
  BOOST_REQUIRE(file);
  return {spec, std::move(*file), 0};
}

BOOST_FIXTURE_TEST_SUITE(logger, test::ScratchDir)

BOOST_AUTO_TEST_CASE(the_last_selection_that_matches_counts) {
  BOOST_TEST(selected_by("unwind") == "all=off,unwind=info");
  BOOST_TEST(selected_by("Module+UNWIND=Debug") == "all=off,unwind+module=debug");
  BOOST_TEST(selected_by("unwind*=trace,module*=error") == "all=off,unwind=trace,unwind+module=error");
  BOOST_TEST(selected_by("unwind*,xlog=unwind=off:stdout") == "all=off,unwind+module=info");
  BOOST_TEST(selected_by("all,xlog=disable,xlog=dwarf") == "all=off,dwarf=info");
  BOOST_TEST(selected_by(":stderr") == selected_by("all=info"));
}

BOOST_AUTO_TEST_CASE(the_value_runs_to_the_next_xlog) {
  const Result<Options> options =
      parse_agent_options("lines,xlog=dwarf,unwind:file=\"a:b,c\":pid,l:filecount=2,filesize=3K,xlog=sampler:stderr");
  BOOST_REQUIRE(options && options->view.lines && options->xlog.outputs.size() == 2);
  BOOST_TEST(value_for(options->xlog.outputs[0]) ==
             "all=off,dwarf=info,unwind=info:file=\"a:b,c\":pid,level:filecount=2,filesize=3072");
  BOOST_TEST(value_for(options->xlog.outputs[1]) == "all=off,sampler=info:stderr:uptime,level,tags");
}

BOOST_AUTO_TEST_CASE(a_mistake_is_refused_with_advice) {
  const std::vector<std::pair<std::string, std::string>> cases{{"smapler", "mean 'sampler'"},
                                                               {"thread", "mean 'thread*'"},
                                                               {"unwind+thread", "no tag set"},
                                                               {"dwarf+dwarf", "twice"},
                                                               {"dwarf=debgu", "mean 'debug'"},
                                                               {"dwarf,interval=1ms", "go before it"},
                                                               {"dwarf:a.log,lines", "go before it"},
                                                               {"dwarf::uptim", "mean 'uptime'"},
                                                               {"dwarf::none,pid", "'none' cannot"},
                                                               {"dwarf:::filecount=1", "only a file"},
                                                               {"dwarf:a::filesize=99999999999g", "such as"},
                                                               {"dwarf:a::filecount=1001", "1000"},
                                                               {"dwarf:a%x", "'%x'"},
                                                               {"dwarf:\"a", "not closed"},
                                                               {"dwarf::::", "too many"}};
  for (const auto& [value, advice] : cases) {
    const Result<Options> options = parse_agent_options("xlog=" + value);
    BOOST_REQUIRE_MESSAGE(!options, value);
    BOOST_CHECK_MESSAGE(options.error().message.find(advice) != std::string::npos, options.error().message);
  }
}

BOOST_AUTO_TEST_CASE(any_text_is_refused_without_effect_or_survives_a_round_trip) {
  const std::vector<std::vector<std::string>> fields{
      {"", "all", "sampler*=debug", "time+dwarf,unwind=trace", "all=error,hotseam=off"},
      {"", "stderr", "a%p", "file=\"b:,c\""},
      {"", "none", "utc,tid", "tags,hn,un"},
      {"", "", "filecount=7", "filesize=1g,filecount=0"}};
  const std::string noise = ":,+*=\"%#9\n\xff";
  std::mt19937 random(4);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string value;
    for (const auto& choices : fields) value.append(choices[random() % choices.size()]).append(":");
    value.pop_back();
    for (size_t count = random() % 3; count > 0; --count) {
      const size_t at = random() % (value.size() + 1);
      const size_t length = random() % 2;
      value.replace(at, length, 1, noise[random() % noise.size()]);
    }
    Config config;
    Config again;
    if (const Status status = configure(config, value); !status) {
      BOOST_REQUIRE_MESSAGE(config.outputs.empty() && !status.error().message.empty(), value);
      continue;
    }
    ++accepted;
    BOOST_REQUIRE_MESSAGE(configure(again, value_for(config.outputs.at(0))) && again.outputs == config.outputs, value);
  }
  BOOST_TEST((accepted > 500 && accepted < 2500));
}

BOOST_AUTO_TEST_CASE(an_event_keeps_its_origin_and_each_line_its_level) {
  Output output = output_for("unwind*=debug:" + *this / "log" + ":tags,level,tid,un,um,uptime");
  output.offer(Event("unwind+module", {12'034'000'005, 4711})
                   .add(Level::warning, "one\nline")
                   .add(Level::trace, "too fine")
                   .add(Level::debug, "two"));
  output.offer(Event("dwarf").add(Level::error, "not selected"));
  output.offer(Event("unwind", {1'000'000, 7}).add(Level::info, "three"));
  output.write_queued();
  BOOST_TEST(*read_file(*this / "log") ==
             "[12.034s][12034ms][12034000005ns][4711][warning][unwind,module] one\\x0aline\n"
             "[12.034s][12034ms][12034000005ns][4711][debug  ][unwind,module] two\n"
             "[0.001s ][1ms    ][1000000ns    ][7   ][info   ][unwind       ] three\n");
}

BOOST_AUTO_TEST_CASE(files_rotate_between_events_and_an_old_log_is_kept) {
  std::ofstream(*this / "log") << "old\n";
  Output output = output_for("dwarf:" + *this / "log" + ":none:filecount=2,filesize=4");
  BOOST_TEST(*read_file(*this / "log.0") == "old\n");
  output.offer(Event("dwarf").add(Level::info, "a").add(Level::info, "b").add(Level::info, "c"));
  for (const char* text : {"d", "e", "f"}) output.offer(Event("dwarf").add(Level::info, text));
  output.write_queued();
  BOOST_TEST(*read_file(*this / "log.1") == "a\nb\nc\n");
  BOOST_TEST(*read_file(*this / "log.0") == "d\ne\n");
  BOOST_TEST(*read_file(*this / "log") == "f\n");

  output_for("dwarf:" + *this / "log" + "::filecount=0");
  BOOST_TEST(read_file(*this / "log")->empty());
  output_for("dwarf:" + *this / "log" + "::filecount=11");
  BOOST_TEST(std::filesystem::exists(*this / "log.00"));
}

BOOST_AUTO_TEST_CASE(a_full_queue_drops_whole_events_and_says_so) {
  Output output = output_for("dwarf:" + *this / "log" + ":none");
  const std::string large(Output::kQueueBytes * 2 / 5, 'x');
  for (int i = 0; i < 5; ++i) output.offer(Event("dwarf").add(Level::info, "head").add(Level::info, large));
  output.offer(Event("dwarf").add(Level::info, "tail"));
  output.write_queued();
  BOOST_TEST(output.dropped_lines() == 6U);
  const std::string kept = "head\n" + large + "\n";
  BOOST_CHECK(*read_file(*this / "log") ==
              kept + kept + "6 lines were dropped here, because this output was too slow or full\ntail\n");
}

// The only case that starts the process's log.
BOOST_AUTO_TEST_CASE(only_enabled_calls_are_evaluated_and_threads_do_not_mix_their_events) {
  BOOST_REQUIRE(start(config_of("dwarf:" + *this / "log" + ":none"), Role::command));
  int evaluated = 0;
  HOTSEAM_XLOG(debug, "dwarf", std::to_string(++evaluated));
  HOTSEAM_XLOG(error, "dwarf+time", std::to_string(++evaluated));
  HOTSEAM_XLOG(info, "dwarf", std::to_string(++evaluated));
  const auto log_pairs = [] {
    for (int i = 0; i < 500; ++i) write(Event("dwarf").add(Level::info, "<").add(Level::info, ">"));
  };
  std::thread other(log_pairs);
  log_pairs();
  other.join();
  std::string expected = "1\n";
  for (int i = 0; i < 1000; ++i) expected += "<\n>\n";
  BOOST_CHECK(evaluated == 1 && *read_file(*this / "log") == expected);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::xlog
