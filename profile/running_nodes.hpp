// Which box of a graph a sample counts for as self.
#pragma once

#include <cstdint>
#include <vector>

#include "base/stack_tree.hpp"
#include "profile/view.hpp"

namespace hotseam {

// By node: the node of the function that was running in the stacks that end there. A label is no function, so that is
// the label's caller. In a reversed tree the function comes before its callers, and the threads and labels before it
// get the root. kind_of(node) is a FrameKind.
template <class KindOf>
std::vector<uint32_t> running_nodes(const StackTree& nodes, bool is_reversed, KindOf kind_of) {
  std::vector<uint32_t> running(nodes.size(), StackTree::kRoot);
  for (uint32_t node = 1; node < nodes.size(); ++node) {
    const uint32_t before = running[nodes.parent(node)];
    const bool is_function = kind_of(node) != FrameKind::label && kind_of(node) != FrameKind::thread;
    running[node] = is_function && (!is_reversed || before == StackTree::kRoot) ? node : before;
  }
  return running;
}

}  // namespace hotseam
