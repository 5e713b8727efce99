// The figures follow from the table in spans_recording.hpp.
#include <boost/test/unit_test.hpp>
#include <random>

#include "output/text/report.hpp"
#include "output/words/json.hpp"
#include "recording/encode.hpp"
#include "recording/merge.hpp"
#include "recording/narrow.hpp"
#include "recording/reader.hpp"
#include "tests/output/has.hpp"
#include "tests/output/render.hpp"
#include "tests/output/spans_recording.hpp"

namespace hotseam::output {
namespace {

using recording::Recording;
using test::has;
using test::SpansBuilder;

Json span_json(const Recording& recording) {
  return Json::parse(write_report_json(build_report(build_profile(recording))))["spans"].at(0);
}

std::string causes_of(const Recording& recording) {
  std::string text;
  const Json span = span_json(recording);
  for (const Json& cause : span["causes"]) {
    text +=
        cause["kind"].get<std::string>() + " " + std::to_string(std::lround(100 * cause["share"].get<double>())) + ";";
  }
  return text;
}

std::string span_stacks(Recording recording, ViewOptions view) {
  view.event = Event::spans;
  view.total = true;
  BOOST_REQUIRE(recording::narrow(recording, view));
  return test::render(recording, view, Format::collapsed);
}

BOOST_AUTO_TEST_SUITE(slow_spans)

BOOST_AUTO_TEST_CASE(the_excess_is_split_by_cause_with_the_culprits) {
  const Recording recording = SpansBuilder().recording;
  BOOST_TEST(causes_of(recording) == "lock 80;safepoint 20;");
  const Json span = span_json(recording);
  BOOST_TEST((span["count"] == 200 && span["slow_count"] == 10 && span["max_ns"] == 52'000'000));
  BOOST_TEST(span["causes"][0]["at"].dump() == R"x(["a/Shop.rate (Shop.java:31)","a/Shop.checkout (Shop.java:11)"])x");
  BOOST_TEST(span["causes"][0]["culprit"][1] == "a/Rates.reload (Rates.java:88)");
  BOOST_TEST(has(write_report_text(build_report(build_profile(recording)), 10),
                 "80%  waiting for the lock Rates, at Shop.rate (Shop.java:31), under Shop.checkout (Shop.java:11)\n"
                 "           held by \"refresher\", waiting for I/O in Socket.read, at Rates.reload (Rates.java:88)\n"
                 "      20%  stopped for a safepoint for ThreadDump\n"
                 "           delayed by \"batch-1\", at Report.sum (Report.java:12)\n"));
}

BOOST_AUTO_TEST_CASE(with_no_slow_calls_nothing_is_blamed) {
  BOOST_TEST(causes_of(SpansBuilder(false).recording).empty());
}

BOOST_AUTO_TEST_CASE(what_no_sample_tells_is_unknown) {
  const auto without = [](auto is_left_out) {
    Recording recording = SpansBuilder().recording;
    recording.samples.erase_if(is_left_out);
    return recording;
  };
  using recording::Sample;
  BOOST_TEST(causes_of(without([](const Sample& each) { return each.amount > 2 * kMillisecond; })) == "unknown 100;");
  BOOST_TEST(causes_of(without([](const Sample& each) { return each.span % 40 == 10; })) ==
             "unknown 51;lock 39;safepoint 10;");
  const Json span = span_json(without([](const Sample& each) { return each.event != Event::spans; }));
  BOOST_TEST((span["causes"][0]["culprit"].empty() && span["causes"][1]["culprit_thread"].is_null()));
}

BOOST_AUTO_TEST_CASE(a_safepoint_that_waits_for_threads_with_no_core_is_not_their_fault) {
  Recording recording = SpansBuilder().recording;
  recording::Labels& labels = recording.labels;
  recording.samples.change_each([&](recording::Sample& sample) {
    if (sample.event != Event::safepoint) return;
    sample.labels = labels.with(sample.labels, {labels.word("state"), labels.word("no core")});
  });
  BOOST_TEST(causes_of(recording) == "lock 80;no-core 20;");
}

BOOST_AUTO_TEST_CASE(a_view_can_keep_only_some_spans) {
  const Recording recording = SpansBuilder().recording;
  const std::string running = "a/Shop.checkout;a/Shop.price;[running] ";
  BOOST_TEST(has(span_stacks(recording, {}), running + "400000000\n"));
  BOOST_TEST(has(span_stacks(recording, {.span_patterns = {"*.checkout"}}), running + "400000000\n"));
  BOOST_TEST(has(span_stacks(recording, {.latency_ns = 52 * kMillisecond}), running + "20000000\n"));
  BOOST_TEST(span_stacks(recording, {.label_patterns = {"tenant=zenith"}}) == running + "380000000\n");
  BOOST_TEST(span_stacks(recording, {.latency_ns = 53 * kMillisecond}).empty());
  BOOST_TEST(span_stacks(recording, {.span_patterns = {"login"}}).empty());
}

BOOST_AUTO_TEST_CASE(they_outlast_a_file_a_window_and_a_merge) {
  const Recording stored = recording::read_recording(*recording::encode_recording(SpansBuilder().recording))->recording;
  BOOST_TEST(span_json(stored) == span_json(SpansBuilder().recording));
  Recording half = stored;
  ViewOptions view{.event = Event::spans};
  view.from_ns = 10 * kSecond;
  BOOST_REQUIRE(recording::narrow(half, view));
  BOOST_TEST((span_json(half)["count"] == 100 && causes_of(half) == "lock 80;safepoint 20;"));
  Recording later = stored;
  later.run.start_unix_ns += 30 * kSecond;
  const Result<Recording> merged = recording::merge({stored, later});
  BOOST_REQUIRE(merged);
  BOOST_TEST((span_json(*merged)["count"] == 400 && causes_of(*merged) == "lock 80;safepoint 20;"));
}

BOOST_AUTO_TEST_CASE(a_deadlock_keeps_its_places_if_the_last_samples_have_no_stack) {
  test::StackBuilder b;
  test::record_only(b.recording, {Event::lock, Event::holders});
  recording::Labels& labels = b.recording.labels;
  const uint32_t cycle = labels.with(0, {.key = labels.word(std::string(kDeadlockKey)), .number = 1});
  for (const std::string name : {"left", "right"}) {
    const uint32_t thread = b.thread(name);
    for (const uint64_t millis : {0, 100, 200}) {
      b.measured(Event::holders, 0, kMillisecond, "a/Rates",
                 {.time_ns = millis * kMillisecond, .thread = thread, .labels = cycle});
      b.recording.samples.set_last(&recording::Sample::stack,
                                   millis == 200 ? b.stack({}) : b.stack(b.sites({"a/Shop." + name + ":7"})));
    }
  }
  const Json threads =
      Json::parse(write_report_json(build_report(build_profile(b.recording))))["deadlocks"][0]["threads"];
  BOOST_TEST(threads[0]["at"].dump() == R"x(["a/Shop.left (Shop.java:7)"])x");
  BOOST_TEST(threads[1]["at"].dump() == R"x(["a/Shop.right (Shop.java:7)"])x");
}

BOOST_AUTO_TEST_CASE(percentiles_are_within_two_percent_of_the_sorted_durations) {
  std::mt19937_64 random(15);
  for (int round = 0; round < 100; ++round) {
    SpansBuilder b(false);
    std::vector<uint64_t> durations(1 + random() % 400);
    const recording::Word name = b.recording.span_counts.front().name;
    b.recording.span_counts.clear();
    for (uint64_t& duration : durations) {
      duration = random() >> (18 + random() % 46);
      b.recording.span_counts.push_back({name, random() % kSecond, duration, {{latency_bucket(duration), 1}}});
    }
    std::ranges::sort(durations);
    const Recording stored = recording::read_recording(*recording::encode_recording(b.recording))->recording;
    const spans::Distribution all = spans::distributions_of(stored).at(0);
    BOOST_REQUIRE(all.count == durations.size() && all.max_ns == durations.back());
    for (const auto& [percent, found] : {std::pair(50U, all.p50_ns), {90U, all.p90_ns}, {99U, all.p99_ns}}) {
      const uint64_t exact = durations[(durations.size() * percent + 99) / 100 - 1];
      BOOST_REQUIRE_LE(std::max(found, exact) - std::min(found, exact), exact / 50);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::output
