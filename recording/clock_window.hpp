#pragma once

#include "options/options.hpp"
#include "recording/run_info.hpp"

namespace hotseam::recording {

// The same options, with times after the start in place of those by the clock. An error completes the sentence
// "FILE ...".
Result<ViewOptions> with_offsets(ViewOptions view, const RunInfo& run);

}  // namespace hotseam::recording
