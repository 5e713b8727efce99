// Which events a run holds, and how much of each.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "recording/recording.hpp"

namespace hotseam::recording {

struct EventTotals {
  Event event = Event::cpu;
  std::string name;  // as -e takes it
  uint64_t interval = 0;
  uint64_t samples = 0;
  uint64_t amount = 0;  // in the event's unit, as is the interval
  bool tracks_live = false;
  uint64_t live_samples = 0;
  uint64_t live_amount = 0;
  uint64_t unexamined_samples = 0;  // these two are not among the live
  uint64_t unexamined_amount = 0;
};

// Those that were sampled, even if they never happened. Deoptimizations are not among them.
std::vector<EventTotals> recorded_events(const RunData& data);

std::optional<EventTotals> totals_of(const RunData& data, Event event);

// Nothing unless the samples miss much of the process's CPU time.
std::optional<Degradation> low_coverage(const RunInfo& run, uint64_t cpu_samples);

// A thread's last interval is never completed, so a short run always misses a few.
constexpr uint64_t kTolerableIntervals = 5;

}  // namespace hotseam::recording
