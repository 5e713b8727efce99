// Opening whatever a user gives as a profile: a recording or collapsed stacks, gzipped or not, or "-".
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/convert/conversion.hpp"

namespace hotseam::cli {

struct Input {
  recording::Recording recording;  // with its symbols
  // Only for collapsed stacks with two counts on each line: this has the first, and `recording` the second.
  std::optional<recording::Recording> before;
};

// What could not be read is among the degradations. recording::narrow applies from, to and thread.
Result<Input> open_input(const std::string& path, const ViewOptions& view);

// All of them as one recording with its symbols. Of two columns it has the second, and a degradation that says so.
Result<recording::Recording> open_inputs(const std::vector<std::string>& paths, const ViewOptions& view);

// The same, but a single recording has no symbols yet, and comes with its bytes.
Result<OpenRecording> open_for_conversion(const std::vector<std::string>& paths, const ViewOptions& view);

}  // namespace hotseam::cli
