// Which events a recording holds, and how much of each.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "options/options.hpp"
#include "recording/recording.hpp"

namespace hotseam::output {

struct EventTotals {
  Event event = Event::cpu;
  std::string name;  // as -e takes it
  uint64_t interval = 0;
  uint64_t samples = 0;
  uint64_t amount = 0;  // in the unit of the event's measure, as is the interval
  bool tracks_live = false;
  uint64_t live_samples = 0;
  uint64_t live_amount = 0;
  uint64_t unexamined_samples = 0;  // these two are not among the live
  uint64_t unexamined_amount = 0;
};

// Those that were sampled, even if they never happened. Deoptimizations are not among them.
std::vector<EventTotals> recorded_events(const recording::Recording& recording);

std::optional<EventTotals> totals_of(const recording::Recording& recording, Event event);

// The one to show unless another is asked for.
Event main_event(const recording::Recording& recording);

// "alloc", or the perf event's own name.
std::string recorded_name(const recording::Recording& recording, Event event);

// Fails if the recording lacks what the view asks for. `perf_name` is empty unless a perf event was asked for by name.
Status check_view(const recording::Recording& recording, const ViewOptions& view, std::string_view perf_name);

// "-e alloc, -e alloc --live": the views of this recording other than `view`. Empty if there are none.
std::string other_views(const recording::Recording& recording, const ViewOptions& view);

// Says that the degradation with this message concerns no other event.
void tie_to_event(recording::Recording& recording, const std::string& message, Event event);
// Nothing if it concerns them all.
std::optional<Event> event_of(const recording::Recording& recording, const recording::Degradation& degradation);

// A sentence if the samples miss much of the process's CPU time, else empty.
std::string coverage_caveat(const recording::Recording& recording);

// The file does not say so: whoever opens it and finds the agent's lock on it does.
void mark_as_running(recording::Recording& recording);
bool is_running(const recording::Recording& recording);

}  // namespace hotseam::output
