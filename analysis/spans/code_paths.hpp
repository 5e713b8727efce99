// Stacks as a reader of an explanation wants them, and the one that stands for many.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "analysis/deopt/analysis.hpp"

namespace hotseam::spans {

struct CodePath {
  std::vector<deopt::Place> frames;  // the innermost first
  size_t own = 0;                    // the one that is charged, as in profile/ownership.hpp

  bool empty() const { return frames.empty(); }
};

// By stack of the profile. A weight may be negative, for time that typical calls have too.
using StackWeights = std::map<uint32_t, double>;

class CodePaths {
 public:
  explicit CodePaths(const Profile& profile) : profile_(profile) {}

  // From the root: Java code but for adapters, and the application's native libraries.
  const std::vector<Line>& lines_of(uint32_t stack);
  // Null if there are no lines.
  const Line* charged_line(uint32_t stack);

  // The innermost function that has over half of the weight, and its heaviest callers. Empty if there is none.
  CodePath dominant(const StackWeights& weights);

 private:
  const Profile& profile_;
  std::unordered_map<uint32_t, std::vector<Line>> lines_;
};

}  // namespace hotseam::spans
