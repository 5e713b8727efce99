#pragma once

#include <cstdint>

namespace hotseam::agent {

// How many intervals a round at `now_ns` stands for: those after `accounted_ns` whose random point, `delay_ns` into
// each, has passed. The last of them has not ended yet, so `accounted_ns` may lie in the future when a run stops.
constexpr uint32_t due_intervals(uint64_t now_ns, uint64_t accounted_ns, uint64_t delay_ns, uint64_t interval_ns) {
  const uint64_t first_ns = accounted_ns + delay_ns;
  return now_ns < first_ns ? 0 : static_cast<uint32_t>((now_ns - first_ns) / interval_ns + 1);
}

}  // namespace hotseam::agent
