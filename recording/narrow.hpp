#pragma once

#include <string>

#include "options/options.hpp"
#include "recording/recording.hpp"

namespace hotseam::recording {

// Whether the view has `from`, `to`, `thread`, `label`, `span` or `latency`.
bool narrows(const ViewOptions& view);

// Keeps the samples, spans, deoptimizations and pauses from `from` up to but not at `to`, and of the threads and labels
// that match. One that lasts across either end is cut there. Times then count from `from`. If nothing is left the
// caveats say so. An error completes the sentence "FILE ...".
Status narrow(Recording& recording, const ViewOptions& asked);

}  // namespace hotseam::recording
