#pragma once

#include <cstdint>
#include <vector>

#include "base/stack_tree.hpp"
#include "options/options.hpp"
#include "profile/names.hpp"
#include "profile/selection.hpp"
#include "profile/view.hpp"

namespace hotseam {

// The selected stacks as a view shows them: under their threads or not, in either direction, and merged by label.
struct CallTree {
  FrameSpellings labels;
  StackTree nodes;             // of labels
  std::vector<uint64_t> self;  // by node: the samples that end there

  // What was merged: the same stacks as frames, and where each of their nodes went.
  StackTree unmerged;
  std::vector<uint64_t> unmerged_self;
  std::vector<uint32_t> merged_into;
  std::vector<uint32_t> entry_nodes;  // in `unmerged`, by entry of the selection
};

CallTree build_call_tree(const View& view, const Selection& selection, const ViewOptions& options);

}  // namespace hotseam
