#pragma once

#include "recording/finish.hpp"

namespace hotseam::cli {

// Unwinds the copied stacks and looks up every native address, from the binaries on this machine. What an earlier
// finish had found is kept where nothing as good is found now.
recording::Finish finish_recording(const recording::Recording& recording, const recording::Finish* earlier);

}  // namespace hotseam::cli
