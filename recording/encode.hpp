#pragma once

#include <string>

#include "base/result.hpp"
#include "recording/recording.hpp"

namespace hotseam::output::input {

// The bytes of a .hsr file, with the symbols, for a recording that was merged or narrowed.
Result<std::string> encode_recording(const recording::Recording& recording);

}  // namespace hotseam::output::input
