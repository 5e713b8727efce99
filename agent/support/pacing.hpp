#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace hotseam::agent {

// Holds work that repeats to one part in `one_in` of the time.
class Pacing {
 public:
  explicit constexpr Pacing(uint64_t one_in) : one_in_(one_in) {}

  // A thread's CPU clock also runs while the hypervisor stalls it. One such turn must not put the next off for
  // seconds, so the cheaper of the last two counts.
  uint64_t pause_after(uint64_t cost_ns) { return one_in_ * std::min(cost_ns, std::exchange(last_cost_ns_, cost_ns)); }

 private:
  uint64_t one_in_;
  uint64_t last_cost_ns_ = 0;
};

}  // namespace hotseam::agent
