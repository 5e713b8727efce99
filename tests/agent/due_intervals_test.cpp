#include "agent/events/wall/due_intervals.hpp"

#include <boost/test/unit_test.hpp>

namespace hotseam::agent {
namespace {

BOOST_AUTO_TEST_CASE(a_wall_round_counts_the_points_that_have_passed_however_early_it_comes) {
  constexpr uint64_t kAccounted = 100;
  constexpr uint64_t kInterval = 20;
  for (uint64_t delay = 0; delay < kInterval; ++delay) {
    uint32_t passed = 0;
    for (uint64_t now = 0; now < 200; ++now) {
      if (now >= kAccounted && (now - kAccounted) % kInterval == delay) ++passed;
      BOOST_REQUIRE_EQUAL(due_intervals(now, kAccounted, delay, kInterval), passed);
    }
  }
}

}  // namespace
}  // namespace hotseam::agent
