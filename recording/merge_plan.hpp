// Which inputs of a merge count, of what process each is, and where it lies in time.
#pragma once

#include <vector>

#include "base/result.hpp"
#include "recording/recording.hpp"

namespace hotseam::recording {

struct MergePart {
  Recording recording;
  uint32_t process = 0;
  uint64_t offset_ns = 0;
  uint64_t weight = 1;  // of a sample of CPU, in the merged recording's counts
};

struct MergePlan {
  std::vector<MergePart> parts;  // by their start
  uint32_t processes = 0;
  // All of the merged recording but its tables, samples, pauses and crash.
  Recording heading;
};

// 'a.hsr'
std::string name_of_input(const Recording& recording);

// Fails if the inputs cannot be added up.
Result<MergePlan> plan_merge(std::vector<Recording> recordings);

// Fills in the heading's RunInfo and degradations, and the parts' weights.
Status describe_merge(MergePlan& plan);

}  // namespace hotseam::recording
