#pragma once

#include <vector>

#include "base/result.hpp"
#include "recording/recording.hpp"

namespace hotseam::output::input {

// One recording of several, which have their symbols by now.
Result<recording::Recording> merge(std::vector<recording::Recording> recordings);

}  // namespace hotseam::output::input
