// One function's callers, callees and lines, over all the places where it appears.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/stack_tree.hpp"
#include "profile/view.hpp"

namespace hotseam {

struct NamedTotal {
  std::string name;
  double total = 0;
};

// The functions that match, the one with the largest total first. If no whole name matches, a part of one does.
// `self` is by node of `stacks`, whose keys are frames of the view.
std::vector<NamedTotal> functions_matching(const View& view, const StackTree& stacks, const std::vector<double>& self,
                                           const ViewOptions& options);

// Stacks that begin at the function. In a recursion, the callers are of its outermost frame and the callees of its
// innermost, so that each sample counts once on either side.
struct Neighbourhood {
  struct Side {
    StackTree stacks;            // of the view's frames; the root stands for the function
    std::vector<uint32_t> ends;  // by node of the given stacks, or kNowhere if it lacks the function
  };
  static constexpr uint32_t kNowhere = UINT32_MAX;

  Side callers;
  Side callees;
  std::vector<uint32_t> innermost;  // by node of the given stacks: the function's node, or the root
};

// Only the stacks with some `self` are followed.
Neighbourhood neighbourhood_of(const std::string& function, const View& view, const StackTree& stacks,
                               const std::vector<double>& self, const ViewOptions& options);

}  // namespace hotseam
