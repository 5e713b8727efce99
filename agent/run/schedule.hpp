#pragma once

#include "agent/signal/thread_clock.hpp"
#include "base/units.hpp"
#include "options/time_of_day.hpp"

namespace hotseam::agent {

// When a run ends, and when its present file does. Times are nanoseconds since the run began.
class Schedule {
 public:
  static constexpr uint64_t kNever = UINT64_MAX;

  Schedule(const SamplingOptions& options, uint64_t now) : options_(options) {
    if (options.timeout_ns != 0) end_ = options.timeout_ns;
    if (options.timeout_at) end_ = now + time_until(*options.timeout_at, 0);
    plan_seam(now, 0);
  }

  uint64_t end() const { return end_; }
  uint64_t seam() const { return seam_; }

  // The two clocks are not read at one moment, so the time of day that has just been served may seem yet to come.
  void pass_seam(uint64_t now) { plan_seam(now, kSecond / 2); }

 private:
  static uint64_t time_until(const TimeOfDay& time, uint64_t at_least_ns) {
    const uint64_t unix_ns = read_clock(CLOCK_REALTIME);
    return next_occurrence(time, static_cast<int64_t>((unix_ns + at_least_ns) / kSecond)) * kSecond - unix_ns;
  }

  void plan_seam(uint64_t now, uint64_t at_least_ns) {
    // On a grid, so that late seams do not add up.
    if (options_.loop_ns != 0) seam_ = (now / options_.loop_ns + 1) * options_.loop_ns;
    if (options_.loop_at) seam_ = now + time_until(*options_.loop_at, at_least_ns);
    // A seam at the very end would leave an empty file.
    if (seam_ > end_ || end_ - seam_ < 10 * kMillisecond) seam_ = kNever;
  }

  const SamplingOptions& options_;
  uint64_t end_ = kNever;
  uint64_t seam_ = kNever;
};

}  // namespace hotseam::agent
