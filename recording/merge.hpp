#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "options/options.hpp"
#include "recording/recording.hpp"

namespace hotseam::recording {

// All that a merge needs of an input until its turn comes, so that only one at a time is in memory.
Recording outline_of(const Recording& recording);

struct MergeSettings {
  // Reads the input that an outline is of.
  std::function<Result<Recording>(const std::string& file_name)> read_again;
  const ViewOptions* view = nullptr;  // for its window of time
  size_t most_repeats = 1'000'000;    // see SampleJoiner
};

// One recording of several, which have their symbols by now.
Result<Recording> merge(std::vector<Recording> recordings, const MergeSettings& settings = {});

// Threads of two processes that have the same name and tid are told apart by " (process N)". This takes that off.
std::string_view without_process(std::string_view thread_name);

}  // namespace hotseam::recording
