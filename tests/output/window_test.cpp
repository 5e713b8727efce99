// Samples that last, in a window of time.
#include "recording/window.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "recording/encode.hpp"
#include "recording/label_values.hpp"
#include "recording/merge.hpp"
#include "recording/narrow.hpp"
#include "recording/reader.hpp"
#include "tests/output/recording_builder.hpp"
#include "tests/output/render.hpp"

namespace hotseam::output {
namespace {

constexpr uint64_t kMs = 1'000'000;

// A thread sleeps from 1 s to 3 s, at an interval of 50 ms, and another waits for a lock meanwhile.
recording::Recording sleeper(uint32_t pid) {
  test::RecordingBuilder b;
  b.recording.run.pid = pid;
  b.recording.run.start_unix_ns = 1'700'000'000'000'000'000 + int64_t{pid} * 1000 * kMs;
  b.recording.run.duration_ns = 4000 * kMs;
  test::record_only(b.recording, {Event::wall, Event::lock});
  b.recording.run.main_event = Event::wall;
  const uint32_t nap = b.stub("nap");
  b.measured(Event::wall, nap, 2000 * kMs, "sleeping", {.time_ns = 3000 * kMs, .count = 40, .duration_ns = 2000 * kMs});
  b.measured(Event::lock, nap, 2000 * kMs, "Door", {.time_ns = 3000 * kMs, .duration_ns = 2000 * kMs});
  return b.recording;
}

std::string in_window(recording::Recording recording, Event event, uint64_t from_ms, uint64_t to_ms) {
  ViewOptions view{.event = event, .total = true};
  view.from_ns = from_ms * kMs;
  view.to_ns = to_ms * kMs;
  BOOST_REQUIRE(recording::narrow(recording, view));
  return test::render(recording::read_recording(*recording::encode_recording(recording))->recording, view,
                      Format::collapsed);
}

BOOST_AUTO_TEST_SUITE(window)

BOOST_AUTO_TEST_CASE(it_holds_its_share_of_a_long_sample) {
  BOOST_TEST(in_window(sleeper(1), Event::wall, 1410, 1710) == "nap;[sleeping] 300000000\n");
  BOOST_TEST(in_window(sleeper(1), Event::wall, 0, 1110) == "nap;[sleeping] 100000000\n");
  BOOST_TEST(in_window(sleeper(1), Event::wall, 3000, 4000) == "");
  BOOST_TEST(in_window(sleeper(1), Event::lock, 2883, 3500) == "nap;Door 117000000\n");
}

BOOST_AUTO_TEST_CASE(so_it_does_after_a_merge_which_labels_the_processes) {
  const recording::Recording both = *recording::merge({sleeper(1), sleeper(2)});
  BOOST_TEST(in_window(both, Event::wall, 1800, 2100) == "nap;[sleeping] 400000000\n");
  const recording::Recording again = recording::read_recording(*recording::encode_recording(both))->recording;
  BOOST_TEST(recording::label_value(again, again.samples.back().labels, "pid").value() == "2");
}

BOOST_AUTO_TEST_CASE(each_is_right_to_an_interval_and_together_they_are_the_whole) {
  std::mt19937_64 random(11);
  for (int round = 0; round < 3000; ++round) {
    const uint64_t interval = 1 + random() % 1000;
    recording::Sample whole{.count = static_cast<uint32_t>(1 + random() % 50), .event = Event::wall};
    whole.amount = whole.duration_ns = whole.count * interval;
    const uint64_t start = random() % 5000;
    whole.time_ns = start + whole.duration_ns;
    uint64_t amount = 0;
    for (uint64_t from = 0, to = 0; from <= whole.time_ns; from = to) {
      to = from + 1 + random() % (10 * interval + 500);
      const recording::Sample part = part_in_window(whole, from, to).value_or(recording::Sample{.count = 0});
      const uint64_t overlap = std::clamp(to, start, whole.time_ns) - std::clamp(from, start, whole.time_ns);
      BOOST_REQUIRE_MESSAGE(part.amount == part.count * interval && part.duration_ns == part.amount &&
                                part.amount <= overlap + interval && overlap <= part.amount + interval,
                            "round " << round << ": " << part.amount << " for " << overlap);
      amount += part.amount;
    }
    BOOST_REQUIRE_EQUAL(amount, whole.amount);
  }
}

BOOST_AUTO_TEST_CASE(it_cuts_the_time_to_reach_a_pause) {
  recording::Recording recording = sleeper(1);
  recording.gc_pauses = {{100, 50, 30, false}};
  ViewOptions view;
  view.from_ns = 110;
  BOOST_REQUIRE(recording::narrow(recording, view));
  const recording::GcPause pause =
      recording::read_recording(*recording::encode_recording(recording))->recording.gc_pauses.at(0);
  BOOST_CHECK(pause.start_ns == 0 && pause.duration_ns == 40 && pause.reaching_ns == 20 && !pause.collects);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::output
