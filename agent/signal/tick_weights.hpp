// A thread that has not slept cannot have missed a tick, but it also gets the ticks of threads that run briefly on its
// processor. Its exact CPU clock tells what each tick stands for.
//
// It is safe in a signal handler.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

namespace hotseam::agent {

class TickWeights {
 public:
  // For a tick that is no sample, since perf_event samples where it fell. Counts are in intervals.
  void skip(int64_t by_ticks) { skipped_ += by_ticks; }

  // What a tick's sample counts for. `cpu_ns` is empty if the thread has slept since the last one.
  int64_t weigh(int64_t by_ticks, std::optional<int64_t> cpu_ns, int64_t interval_ns) {
    const int64_t all_ticks = std::exchange(skipped_, 0) + by_ticks;
    const std::optional<int64_t> before_ns = std::exchange(last_cpu_ns_, cpu_ns);
    if (!cpu_ns || !before_ns) return by_ticks;
    error_ns_ += ((*cpu_ns - *before_ns) / all_ticks - interval_ns) * by_ticks;
    const int64_t correction = std::max(error_ns_ / interval_ns, -by_ticks);
    error_ns_ -= correction * interval_ns;
    return by_ticks + correction;
  }

 private:
  int64_t skipped_;
  std::optional<int64_t> last_cpu_ns_;
  int64_t error_ns_;  // less than an interval, carried to the next sample
};

}  // namespace hotseam::agent
