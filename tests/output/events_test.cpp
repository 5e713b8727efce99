// The events other than CPU time and deoptimizations. The figures follow from the table above events_recording.
#include "recording/event_totals.hpp"

#include <boost/test/unit_test.hpp>

#include "base/figures.hpp"
#include "crash/report.hpp"
#include "output/text/report.hpp"
#include "profile/names.hpp"
#include "tests/output/has.hpp"
#include "tests/output/recording_builder.hpp"
#include "tests/output/render.hpp"

namespace hotseam::output {
namespace {

using recording::Recording;
using test::events_recording;
using test::has;
using test::RecordingBuilder;

std::string stacks_of(const ViewOptions& view, const Recording& recording = events_recording()) {
  return test::render(recording, view, Format::collapsed);
}

std::string summary(const ViewOptions& view, const Recording& recording = events_recording()) {
  return test::render(recording, view, Format::text);
}

std::string refusal(ViewOptions view, std::string_view perf_name = "") {
  view.event_option = perf_name;
  const Status status = check_view(events_recording(), view);
  return status ? "accepted" : status.error().message;
}

BOOST_AUTO_TEST_SUITE(other_events)

BOOST_AUTO_TEST_CASE(collapsed_stacks_count_samples_or_amounts_under_a_label) {
  BOOST_TEST(stacks_of({.event = Event::alloc}) ==
             "com/acme/Shop.fill;java/lang/String 2\ncom/acme/Shop.load;byte[] 1\n");
  BOOST_TEST(stacks_of({.event = Event::alloc, .total = true, .dotted = true}) ==
             "com.acme.Shop.fill;java.lang.String 1048576\ncom.acme.Shop.load;byte[] 3145728\n");
  BOOST_TEST(stacks_of({.event = Event::alloc, .live = true, .total = true, .simple = true}) ==
             "Shop.fill;String 524288\n");
  BOOST_TEST(stacks_of({.event = Event::wall, .simple = true}) == "Shop.fill;[running] 1\nShop.load;[sleeping] 3\n");
  BOOST_TEST(stacks_of({.event = Event::wall, .total = true, .include = {"[sleeping]"}}) ==
             "com/acme/Shop.load;[sleeping] 150000000\n");
  BOOST_TEST(stacks_of({.event = Event::lock, .total = true, .simple = true}) == "Shop.fill;Object 25000\n");
  BOOST_TEST(stacks_of({.event = Event::nativemem, .simple = true, .reverse = true}) == "malloc;Shop.load 1\n");
  BOOST_TEST(stacks_of({.event = Event::perf, .total = true, .simple = true}) == "Shop.load 2000\n");
}

BOOST_AUTO_TEST_CASE(classes_read_as_in_source_and_the_same_in_every_run) {
  for (const auto& [recorded, shown] :
       std::vector<std::pair<std::string, std::string>>{{"[[J", "long[][]"},
                                                        {"[Z", "boolean[]"},
                                                        {"B", "B"},
                                                        {"Lock", "Lock"},
                                                        {"int[]", "int[]"},
                                                        {"Ljava/lang/String;", "java/lang/String"},
                                                        {"[Ljava/util/HashMap$Node;", "java/util/HashMap$Node[]"},
                                                        {"Shop$$Lambda$12+0x00007f1c", "Shop$$Lambda"},
                                                        {"[LShop$$Lambda.0x00007f1c;", "Shop$$Lambda[]"}}) {
    BOOST_TEST(type_name(recorded) == shown);
  }
}

BOOST_AUTO_TEST_CASE(a_summary_weighs_by_amount_where_samples_differ) {
  const std::string text = summary({.event = Event::alloc});
  for (const char* part :
       {"Allocation profile\n", "  Interval  512 KiB\n", "3 (4.0 MiB allocated, of which 512.0 KiB still live)",
        "Classes\n       bytes    self  class\n     3.0 MiB   75.0%  byte[]\n     1.0 MiB   25.0%  java/lang/String\n",
        "3.0 MiB   75.0%  Shop.java:20  com/acme/Shop.load\n"}) {
    BOOST_TEST(has(text, part));
  }
  BOOST_TEST(has(summary({.event = Event::alloc, .total = true}), "3,145,728   75.0%  byte[]\n"));
  BOOST_TEST(has(summary({.event = Event::alloc, .exclude = {"byte[]"}}), "leaving 1.0 MiB (25.0%)"));
  BOOST_TEST(has(summary({.event = Event::alloc, .live = true}), "512.0 KiB  100.0%  java/lang/String\n"));
  BOOST_TEST(has(summary({.event = Event::lock}), "25.0 us  100.0%  java/lang/Object\n"));
  BOOST_TEST(has(summary({.event = Event::perf}), "Profile of page-faults\n"));

  Recording recording = events_recording();
  BOOST_TEST(has(summary({.event = Event::wall}, recording), " 3   75.0%  [sleeping]\n"));
  recording.samples.set(0, &recording::Sample::amount, 350'000'000);
  BOOST_TEST(has(summary({.event = Event::wall}, recording), "350.0 ms   70.0%  [running]\n"));
}

BOOST_AUTO_TEST_CASE(a_wait_is_traced_to_the_line_that_called_the_jdk) {
  RecordingBuilder b;
  const uint32_t take = b.java(Tier::c2, {{{"Shop", "main", "()V", "Shop.java"}, 3},
                                          {{"Shop", "serve", "()V", "Shop.java"}, 7},
                                          {{"java/util/Queue", "take", "()V", "Queue.java"}, 9}});
  b.measured(Event::lock, take, 3000, "Lock");
  b.measured(Event::lock, b.stub("idle"), 1000, "Lock");
  const std::string text = summary({.event = Event::lock}, b.recording);
  BOOST_TEST(has(text, "what they caused outside it (75.0% of the time)\n"));
  BOOST_TEST(has(text, "3.0 us   75.0%  Shop.java:7  Shop.serve\n\n"));
}

BOOST_AUTO_TEST_CASE(sizes_and_times_are_easy_to_read) {
  BOOST_TEST(format_size(1023) + ", " + format_size(1536) + ", " + format_size(uint64_t{5} << 50) ==
             "1023 B, 1.5 KiB, 5120.0 TiB");
  BOOST_TEST(format_fine_time(999) + ", " + format_fine_time(1500) + ", " + format_fine_time(2'000'000) ==
             "999 ns, 1.5 us, 2.0 ms");
}

BOOST_AUTO_TEST_CASE(a_view_that_the_recording_lacks_is_refused) {
  BOOST_TEST(has(refusal({}), "no event 'cpu'; it has wall, alloc, lock, nativemem, page-faults"));
  BOOST_TEST(has(refusal({.event = Event::perf}, "cycles"), "no event 'cycles'"));
  BOOST_TEST(has(refusal({.event = Event::nativemem, .live = true}), "did not track"));
  BOOST_TEST(has(refusal({.event = Event::lock, .live = true}), "add -e alloc"));
  BOOST_TEST(refusal({.event = Event::perf}, "page-faults") == "accepted");
  BOOST_TEST(refusal({.event = Event::alloc, .live = true}) == "accepted");
}

BOOST_AUTO_TEST_CASE(without_cpu_samples_no_report_misses_them) {
  Recording recording = events_recording();
  recording.crash = {.sample = static_cast<uint32_t>(recording.samples.size())};
  recording.samples.push_back({.time_ns = 1'000'000'000, .stack = 1, .event = Event::crash});
  BOOST_TEST(test::caveats_of(recording, Event::alloc).empty());
  BOOST_TEST(overview_of_all(summarize_all(build_profile(recording))).caveats.empty());
  const std::string crash = crash::write_crash_report(build_profile(recording), {});
  BOOST_TEST(has(crash, "CPU time was not sampled. Wall-clock profile: 200.0 ms, in the 1.00 s before the crash"));
  BOOST_TEST(!has(crash, "Caveats"));
  BOOST_TEST((crash::is_in_crash_report(recording, recording.samples.back()) &&
              crash::is_in_crash_report(recording, recording.samples[0])));

  const Report report = build_report(build_profile(recording));
  BOOST_TEST(has(write_report_text(report, 10), "  lock        25.0 us of waiting"));
  std::string json = write_report_json(report);
  std::erase_if(json, [](char c) { return c == ' ' || c == '\n'; });
  BOOST_TEST(has(
      json,
      R"("alloc":{"unit":"bytes","interval":524288,"samples":3,"total":4194304,"live_samples":1,"live_total":524288})"));
  BOOST_TEST(
      has(json, R"("page-faults":{"unit":"events","interval":1000,"samples":2,"total":2000,"live_samples":null)"));
  BOOST_TEST(!has(json, R"("cpu":)"));
}

BOOST_AUTO_TEST_CASE(an_event_that_never_happened_is_shown_as_empty) {
  Recording recording = test::shop_recording();
  test::record_only(recording, {Event::cpu, Event::lock});
  BOOST_CHECK(check_view(recording, {.event = Event::lock}));
  BOOST_TEST(has(summary({.event = Event::lock}, recording), "no samples of lock"));
  BOOST_TEST(
      overview_of_all(summarize_all(build_profile(recording))).caveats.at(0).starts_with("cpu: 5.0% of the stacks"));
}

BOOST_AUTO_TEST_CASE(a_run_that_goes_on_is_not_cut_short) {
  Recording recording = events_recording();
  recording.run.ended = false;
  BOOST_TEST(has(summary({.event = Event::wall}, recording), "cut short"));
  recording.run.is_running = true;
  BOOST_TEST(test::caveats_of(recording, Event::wall).empty());
  BOOST_TEST(has(summary({.event = Event::wall}, recording), "so far; the run goes on"));
}

BOOST_AUTO_TEST_CASE(a_virtual_thread_takes_its_carriers_place) {
  RecordingBuilder b;
  b.recording.threads.push_back({101, "carrier"});
  const uint32_t stack = b.stack({b.stub("work")});
  b.recording.samples = {{.thread = 0, .count = 2, .stack = stack, .labels = b.mounted(31, "request;1")},
                         {.thread = 1, .count = 3, .stack = stack, .labels = b.mounted(31, "request;1")},
                         {.thread = 1, .stack = stack, .labels = b.mounted(32)},
                         {.thread = 1, .count = 4, .stack = stack}};
  BOOST_TEST(stacks_of({.threads = true}, b.recording) ==
             "[carrier tid=101];work 4\n[request|1 vthread=31];work 5\n[vthread=32];work 1\n");
  BOOST_TEST(stacks_of({.threads = true, .include = {"*vthread=32]"}}, b.recording) == "[vthread=32];work 1\n");
  BOOST_TEST(has(summary({}, b.recording), " 8   80.0%      101  carrier\n"));

  b.recording.samples.set(1, &recording::Sample::labels, b.mounted(31, "renamed"));
  b.recording.samples.set(2, &recording::Sample::labels, b.mounted(31));
  BOOST_TEST(stacks_of({.threads = true, .include = {"*vthread*"}}, b.recording) ==
             "[renamed vthread=31];work 4\n[request|1 vthread=31];work 2\n");

  b.recording.samples = {};
  for (uint32_t id = 1; id <= 3000; ++id) {
    b.recording.samples.push_back({.count = id > 2000 ? 2U : 1U, .stack = stack, .labels = b.mounted(id)});
  }
  const std::string text = summary({.threads = true}, b.recording);
  BOOST_TEST(has(text, "2,000   50.0%        -  [2,000 more virtual threads]\n"));
  BOOST_TEST((has(text, "[vthread=2001]") && !has(text, "[vthread=2000]")));
  BOOST_TEST(has(stacks_of({.threads = true}, b.recording), "[vthread=2000];work 1\n"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::output
