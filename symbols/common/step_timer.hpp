#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hotseam::symbols {

struct TimedStep {
  std::string name;
  uint64_t nanoseconds = 0;
};

// Divides elapsed time among named steps.
class StepTimer {
 public:
  void restart() { since_ = Clock::now(); }

  // Adds the time since the last call to this step.
  void end_step(std::string_view name) {
    auto step = std::find_if(steps_.begin(), steps_.end(), [&](const TimedStep& s) { return s.name == name; });
    if (step == steps_.end()) step = steps_.insert(step, {std::string(name)});
    const Clock::time_point start = std::exchange(since_, Clock::now());
    step->nanoseconds += std::chrono::nanoseconds(since_ - start).count();
  }

  std::vector<TimedStep> take() { return std::exchange(steps_, {}); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point since_ = Clock::now();
  std::vector<TimedStep> steps_;
};

}  // namespace hotseam::symbols
