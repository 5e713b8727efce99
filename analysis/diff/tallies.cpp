#include "analysis/diff/tallies.hpp"

#include <algorithm>
#include <utility>

namespace hotseam::diff {

SharedNames share_names(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  SharedNames names;
  std::set_union(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(names.texts));
  for (size_t side = 0; side < 2; ++side) {
    uint32_t at = 0;
    for (const std::string& text : side == 0 ? a : b) {
      while (names.texts[at] != text) ++at;
      names.of_text[side].push_back(at);
    }
  }
  return names;
}

TreeTallier::TreeTallier(const StackTree& tree, const Both<Side>& sides, const Both<std::vector<uint32_t>>& nodes)
    : tree_(tree), sides_(sides) {
  for (size_t side = 0; side < 2; ++side) {
    first_[side].assign(tree.size(), kEnd);
    for (uint32_t i = 0; i < nodes[side].size(); ++i) {
      next_[side].push_back(std::exchange(first_[side][nodes[side][i]], i));
    }
  }
}

void TreeTallier::add_own(uint32_t node, Both<Tally>& tallies) const {
  for (size_t side = 0; side < 2; ++side) {
    for (uint32_t i = first_[side][node]; i != kEnd; i = next_[side][i])
      tallies[side].add(sides_[side].observations[i]);
  }
}

}  // namespace hotseam::diff
