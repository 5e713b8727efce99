#pragma once

#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "recording/recording.hpp"

namespace hotseam::recording {

// One recording of several, which have their symbols by now.
Result<Recording> merge(std::vector<Recording> recordings);

// Threads of two processes that have the same name and tid are told apart by " (process N)". This takes that off.
std::string_view without_process(std::string_view thread_name);

}  // namespace hotseam::recording
