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
    plan_rotation(now, 0);
  }

  uint64_t end() const { return end_; }
  uint64_t rotation() const { return rotation_; }

  // Plans the next rotation. The wall clock and the run's clock are read at different moments, so the time of day that
  // has just passed may seem yet to come; the half second skips it.
  void after_rotation(uint64_t now) { plan_rotation(now, kSecond / 2); }

 private:
  static uint64_t time_until(const TimeOfDay& time, uint64_t at_least_ns) {
    const uint64_t unix_ns = read_clock(CLOCK_REALTIME);
    return next_occurrence(time, static_cast<int64_t>((unix_ns + at_least_ns) / kSecond)) * kSecond - unix_ns;
  }

  void plan_rotation(uint64_t now, uint64_t at_least_ns) {
    // At multiples of the period, so that delays do not add up.
    if (options_.loop_ns != 0) rotation_ = (now / options_.loop_ns + 1) * options_.loop_ns;
    if (options_.loop_at) rotation_ = now + time_until(*options_.loop_at, at_least_ns);
    // A rotation at the very end would leave an empty file.
    if (rotation_ > end_ || end_ - rotation_ < 10 * kMillisecond) rotation_ = kNever;
  }

  const SamplingOptions& options_;
  uint64_t end_ = kNever;
  uint64_t rotation_ = kNever;
};

}  // namespace hotseam::agent
