// `from` and `to` by the clock. The expected instants are those of `date -d TEXT +%s`.
#include "recording/clock_window.hpp"

#include <boost/test/unit_test.hpp>
#include <ctime>
#include <random>

#include "recording/encode.hpp"
#include "recording/merge.hpp"
#include "recording/narrow.hpp"
#include "recording/reader.hpp"
#include "tests/output/has.hpp"
#include "tests/output/recording_builder.hpp"

namespace hotseam::recording {
namespace {

using test::has;

constexpr int64_t kMarch28At14 = 1'774'702'800;   // 2026-03-28T14:00:00+01:00
constexpr int64_t kOctober25At0 = 1'792'879'200;  // 2026-10-25T00:00:00+02:00; 03:00 goes back to 02:00

struct InBerlin {
  InBerlin() { set_zone("CET-1CEST,M3.5.0,M10.5.0/3"); }
  InBerlin(const InBerlin&) = delete;
  InBerlin& operator=(const InBerlin&) = delete;
  ~InBerlin() { set_zone("UTC0"); }

  static void set_zone(const char* zone) {
    setenv("TZ", zone, 1);
    tzset();
  }
};

RunInfo run_from(int64_t start, uint64_t seconds) {
  return {.start_unix_ns = start * static_cast<int64_t>(kSecond), .duration_ns = seconds * kSecond};
}

// The offset in milliseconds, or the error.
std::string resolved(const std::string& option, const RunInfo& run) {
  const Result<Options> options = parse_agent_options(option);
  const Result<ViewOptions> view = options ? with_offsets(options->view, run) : options.error();
  if (!view) return view.error().message;
  return std::to_string((option.starts_with("from") ? view->from_ns : view->to_ns) / kMillisecond);
}

BOOST_FIXTURE_TEST_SUITE(clock_window, InBerlin)

BOOST_AUTO_TEST_CASE(a_time_is_local_unless_a_zone_follows) {
  for (const char* text :
       {"14:03:20", "2026-03-28T14:03:20", "2026-03-28 14:03:20", "13:03:20Z", "2026-03-28 13:03:20 UTC",
        "18:33:20+05:30", "08:03:20-0500", "2026-03-29T03:03:20+14", "14:03:20.000", "200", "200s"}) {
    BOOST_TEST(resolved(std::string("from=") + text, run_from(kMarch28At14, 600)) == "200000", text);
  }
  BOOST_CHECK_EQUAL(resolved("to=14:03", run_from(kMarch28At14, 600)), "180000");
  BOOST_CHECK_EQUAL(resolved("to=14:03:20\\,125", run_from(kMarch28At14, 600)), "200125");
  BOOST_CHECK_EQUAL(resolved("from=0:10", run_from(kMarch28At14, 40'000)), "36600000");
}

BOOST_AUTO_TEST_CASE(a_window_may_reach_beyond_the_run_but_not_miss_it) {
  const RunInfo run = run_from(kMarch28At14, 600);
  BOOST_CHECK_EQUAL(resolved("from=13:00", run), "0");
  BOOST_CHECK_EQUAL(resolved("to=15:00", run), "3600000");
  BOOST_TEST(has(resolved("from=14:03:20Z", run),
                 "lasts from 2026-03-28T13:00:00Z to 2026-03-28T13:10:00Z, so it has nothing after"));
  BOOST_TEST(has(resolved("to=13:59:59", run), "nothing before 2026-03-28T13:59:59+01:00"));
  BOOST_TEST(has(resolved("to=14:00", run_from(0, 600)), "does not say when it began"));
}

BOOST_AUTO_TEST_CASE(a_time_that_came_twice_or_never_is_refused) {
  BOOST_TEST(has(resolved("from=14:03", run_from(kMarch28At14, 200'000)), "came more than once; write it in full"));
  BOOST_TEST(has(resolved("from=2026-10-25T02:30", run_from(kOctober25At0, 20'000)), "came more than once"));
  BOOST_CHECK_EQUAL(resolved("from=02:30+01:00", run_from(kOctober25At0, 20'000)), "12600000");
  BOOST_TEST(has(resolved("from=2026-03-29T02:30", run_from(kMarch28At14, 80'000)), "the local clock skipped"));
}

BOOST_AUTO_TEST_CASE(what_is_no_time_is_refused) {
  for (const char* text : {"25:00", "14:60", "14:3", "14:03:20 CET", "2026-02-30T14:00", "2026-03-28", "14:03:20.",
                           "14:03+1", "9999-01-01T00:00"}) {
    BOOST_TEST(has(resolved(std::string("from=") + text, run_from(kMarch28At14, 600)), "such as 14:03:20 or"));
  }
}

BOOST_AUTO_TEST_CASE(any_instant_comes_back_from_its_text_and_damage_is_harmless) {
  std::mt19937 random(28);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat
  for (int round = 0; round < 2000; ++round) {
    const time_t instant = 1'000'000 + static_cast<time_t>(random());
    tm local{};
    std::string text(40, '\0');
    text.resize(
        strftime(text.data(), text.size(), round % 2 == 0 ? "%FT%T%z" : "%T %z", localtime_r(&instant, &local)));
    BOOST_TEST(resolved("from=" + text, run_from(instant - 77, 1000)) == "77000", text);
    text[random() % text.size()] = "0123456789:-+T. "[random() % 16];
    BOOST_TEST(!resolved("to=" + text, run_from(instant, random())).empty());
  }
}

BOOST_AUTO_TEST_CASE(the_clock_holds_across_the_gaps_that_a_merge_cuts_out) {
  std::vector<Recording> periods;
  for (const uint32_t hour : {0, 1, 2}) {
    test::RecordingBuilder b;
    b.recording.run.start_unix_ns = run_from(kMarch28At14 + int64_t{hour} * 3600, 0).start_unix_ns;
    b.recording.run.duration_ns = 60 * kSecond;
    for (uint64_t second = 0; second < 60; ++second) {
      b.recording.samples.push_back(
          {.time_ns = second * kSecond, .count = 1 + hour, .stack = b.stack({b.stub("work")})});
    }
    periods.push_back(b.recording);
  }
  const auto saved = [](const Recording& recording) { return read_recording(*encode_recording(recording))->recording; };
  Recording all = saved(*merge(std::move(periods)));
  const auto count_within = [&](const char* window) {
    BOOST_REQUIRE(narrow(all, parse_agent_options(window)->view));
    all = saved(all);
    uint32_t count = 0;
    for (const Sample& sample : all.samples) count += sample.count;
    return count;
  };
  BOOST_CHECK_EQUAL(count_within("from=14:30,to=16:00:30"), 60 * 2 + 30 * 3U);
  BOOST_CHECK_EQUAL(count_within("from=15:00:50,to=16:00:05"), 10 * 2 + 5 * 3U);
}

BOOST_AUTO_TEST_CASE(the_agent_passes_such_a_window_on_as_it_was_given) {
  const std::vector<std::string> flags =
      view_flags(*parse_agent_options("from=14:03:20,to=90s,rows=30,require=a,tree"));
  for (const char* flag : {"--from=14:03:20", "--to=90000000000ns", "--rows=30", "--require=a", "--tree"}) {
    BOOST_TEST(std::ranges::count(flags, flag) == 1, flag);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::recording
