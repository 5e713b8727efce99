// What an output says about its run before it shows any frame.
#pragma once

#include <vector>

#include "profile/measure.hpp"
#include "profile/selection.hpp"
#include "recording/event_totals.hpp"

namespace hotseam {

struct DeoptCounts {
  uint64_t traps = 0;
  uint64_t frames = 0;
  uint64_t invalidations = 0;
  uint64_t routine = 0;
};
DeoptCounts count_deopts(const Profile& profile);

struct Summary {
  RunInfo run;
  bool has_crash = false;
  std::vector<recording::EventTotals> events;
  DeoptCounts deopts;
  Measure measure;     // of the event that is shown
  uint64_t shown = 0;  // these two are what `include` and `exclude` make of its counts
  uint64_t left_out = 0;
  std::vector<Degradation> caveats;
};

Summary summarize(const Profile& profile, const ViewOptions& options, const Selection& selection);

// With the measure of the first event, and the caveats of them all.
Summary summarize_all(const Profile& profile);

// What keeps the view of this event from being complete or exact.
std::vector<Degradation> caveats(const recording::RunData& data, Event event = Event::cpu);

// Why the view's `include`, `exclude` or `by` finds nothing, if it does not.
std::vector<Degradation> caveats_of_options(const Profile& profile, const ViewOptions& options);

}  // namespace hotseam
