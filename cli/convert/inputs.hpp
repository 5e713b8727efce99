// Opening whatever a user gives as a profile: a recording, JFR or collapsed stacks, gzipped or not, or "-".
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

// Merges the inputs into one recording with its symbols. Where collapsed stacks have two counts on a line, it takes
// the second and adds a degradation that says so.
Result<recording::Recording> open_inputs(const std::vector<std::string>& paths, const ViewOptions& view);

// Like open_inputs, but a single recording is returned with its bytes and before its symbols are looked up.
Result<OpenRecording> open_for_conversion(const std::vector<std::string>& paths, const ViewOptions& view);

}  // namespace hotseam::cli
