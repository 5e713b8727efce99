#pragma once

#include <functional>
#include <vector>

#include "base/number_set.hpp"
#include "base/stack_tree.hpp"

namespace hotseam {

// Stacks whose keys each stand for one or more frames.
struct PackedStacks {
  const StackTree& tree;
  // Appends a key's frames, the outermost first. It is asked once for each key in use, in their order.
  std::function<void(uint32_t key, std::vector<uint32_t>& frames)> add_frames;
};

// Adds the `stacks` of `from` to `to` as stacks of frames, on top of `base`, and gives their numbers there. Nothing
// may be on top of `base` yet that one of them begins with.
NumberMap expand_stacks(const PackedStacks& from, NumberSet stacks, StackTree& to, uint32_t base);

}  // namespace hotseam
