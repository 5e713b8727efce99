// Ways to sum both sides' observations.
#pragma once

#include <vector>

#include "analysis/diff/side.hpp"

namespace hotseam::diff {

// Numbers the texts of two sorted lists together.
struct SharedNames {
  std::vector<std::string> texts;  // sorted
  Both<std::vector<uint32_t>> of_text;
};
SharedNames share_names(const std::vector<std::string>& a, const std::vector<std::string>& b);

// Sums a tree from its leaves with memory for one path only, since a tally for each of millions of nodes is too much.
class TreeTallier {
 public:
  // `nodes` says for each of the side's observations where it ends. A side that has none is left out.
  TreeTallier(const StackTree& tree, const Both<Side>& sides, const Both<std::vector<uint32_t>>& nodes);

  // Calls enter(node), and leave(node, tallies) with all that passes through the node. Not for the root.
  template <class Enter, class Leave>
  void walk(Enter enter, Leave leave) const {
    std::vector<Both<Tally>> path(1);
    tree_.walk(
        [&](uint32_t node) {
          add_own(node, path.emplace_back());
          enter(node);
        },
        [&](uint32_t node) {
          leave(node, path.back());
          for (size_t side = 0; side < 2; ++side) {
            if (path.back()[side].samples != 0) path[path.size() - 2][side].add(path.back()[side]);
          }
          path.pop_back();
        });
  }

 private:
  static constexpr uint32_t kEnd = UINT32_MAX;

  void add_own(uint32_t node, Both<Tally>& tallies) const;

  const StackTree& tree_;
  const Both<Side>& sides_;
  // A list of observations for each node.
  Both<std::vector<uint32_t>> first_;
  Both<std::vector<uint32_t>> next_;
};

}  // namespace hotseam::diff
