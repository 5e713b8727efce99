#pragma once

#include "base/index_table.hpp"
#include "recording/recording.hpp"

namespace hotseam::recording {

// Adds to a recording's stacks, so that equal ones share their nodes.
class StackTree {
 public:
  explicit StackTree(std::vector<StackNode>& nodes) : nodes_(nodes) {}

  uint32_t child(uint32_t parent, uint32_t site) { return child_in(nodes_, branches_, parent, site); }

 private:
  std::vector<StackNode>& nodes_;
  IndexTable branches_;
};

}  // namespace hotseam::recording
