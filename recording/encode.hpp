#pragma once

#include <string>

#include "base/result.hpp"
#include "recording/recording.hpp"

namespace hotseam::recording {

// The bytes of a .hsr file, with the symbols, for a recording that was merged or narrowed.
Result<std::string> encode_recording(const Recording& recording);

}  // namespace hotseam::recording
