#pragma once

#include <string>

#include "options/options.hpp"
#include "recording/recording.hpp"

namespace hotseam::output::input {

// Whether the view has `from`, `to` or `thread`.
bool narrows(const ViewOptions& view);

// Keeps the samples, deoptimizations and pauses from `from` up to but not at `to`, and of the threads that match.
// One that lasts across either end is cut there. Times then count from `from`. If nothing is left the caveats say so.
// An error completes the sentence "FILE ...".
Status narrow(recording::Recording& recording, const ViewOptions& view);

// A sentence if `include` and `exclude` leave none of the samples that the view has, else empty.
std::string why_patterns_leave_nothing(const recording::Recording& recording, const ViewOptions& view);

}  // namespace hotseam::output::input
