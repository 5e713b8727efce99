#pragma once

#include <string>

#include "recording/recording.hpp"

namespace hotseam::output {

// The crashed thread's frames, from the innermost, in the manner of HotSpot's own log.
std::string write_crash_stack(const recording::Recording& recording);

// The binaries on that stack, with their build-ids.
std::string write_crash_binaries(const recording::Recording& recording);

}  // namespace hotseam::output
