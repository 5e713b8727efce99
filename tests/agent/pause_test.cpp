#include <boost/test/unit_test.hpp>

#include "agent/events/gc/pause_tracker.hpp"

namespace hotseam::agent {
namespace {

// A VM thread, which changes a mark after it has read the clock.
struct FakeVmThread {
  FakeVmThread() { tracker.reset(marks, true, 1); }

  void read_clock(uint64_t now_ns) { note(tracker.on_clock_reading(marks, now_ns)); }
  void mark(uint64_t& which, uint64_t now_ns) {
    read_clock(now_ns);
    which += 1'000'000;
  }
  void take_so_far(uint64_t now_ns, uint64_t shortest_ns = 0) { note(tracker.take_so_far(marks, now_ns, shortest_ns)); }

  void note(const std::optional<PauseMessage>& pause) {
    if (!pause) return;
    told += std::to_string(pause->start_ns) + "+" + std::to_string(pause->duration_ns) + " reaching " +
            std::to_string(pause->reaching_ns) + (pause->collects ? " gc;" : ";");
  }

  hotspot::SafepointMarks marks;
  PauseTracker tracker;
  std::string told;
};

BOOST_FIXTURE_TEST_SUITE(pauses, FakeVmThread)

BOOST_AUTO_TEST_CASE(a_pause_has_the_times_that_the_jvm_read) {
  mark(marks.ended, 50);  // of one that began before the run
  mark(marks.begun, 100);
  mark(marks.reached, 130);
  read_clock(131);
  tracker.on_collection(132);
  mark(marks.ended, 200);
  mark(marks.begun, 900);
  marks.reached = marks.ended = 0;
  mark(marks.reached, 901);
  mark(marks.ended, 905);
  read_clock(2000);
  BOOST_TEST(told == "100+100 reaching 30 gc;900+5 reaching 1;");
}

BOOST_AUTO_TEST_CASE(a_late_reading_for_the_log_is_no_part_of_the_pause) {
  // The JVM's sum is from the begin, or from when the threads had stopped.
  for (const auto& [begin_ns, length_ns] : {std::pair{1000, 100}, {2000, 70}}) {
    mark(marks.begun, begin_ns);
    mark(marks.reached, begin_ns + 30);
    read_clock(begin_ns + 100);
    read_clock(begin_ns + 800);
    marks.ended += length_ns;
  }
  take_so_far(5000);
  read_clock(6000);
  BOOST_TEST(told == "1000+100 reaching 30;2000+100 reaching 30;");
}

BOOST_AUTO_TEST_CASE(the_parts_of_a_pause_touch_and_none_goes_past_its_end) {
  take_so_far(50);
  mark(marks.begun, 100);
  read_clock(101);
  take_so_far(110, 20);
  take_so_far(150);
  mark(marks.reached, 170);
  mark(marks.ended, 200);
  take_so_far(500);
  read_clock(600);
  BOOST_TEST(told == "100+50 reaching 50;150+50 reaching 20;");
}

BOOST_AUTO_TEST_CASE(with_no_mark_for_it_only_a_collection_tells_that_threads_have_stopped) {
  tracker.reset(marks, false, 1);
  mark(marks.begun, 100);
  read_clock(140);
  tracker.on_collection(140);
  mark(marks.ended, 200);
  mark(marks.begun, 300);
  mark(marks.ended, 350);
  read_clock(351);
  BOOST_TEST(told == "100+100 reaching 40 gc;300+50 reaching 0;");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam::agent
