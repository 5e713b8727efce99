#include "base/subtree.hpp"

#include <numeric>

namespace hotseam {

[[gnu::flatten]] Subtree::Subtree(const StackTree& tree, const NumberSet& ends)
    : tree_(tree), followed_(tree.size()), forks_(tree.size()) {
  NumberSet used = ends;
  NumberSet branches(tree.size());
  const auto add_key = [&](uint32_t key) {
    if (key >= keys_.size()) keys_.resize(key + 1);
    keys_[key].is_used = true;
  };
  uint32_t next = tree.size();  // those from here on are done
  used.for_each_falling([&](uint32_t end) {
    if (end >= next) return;
    for (next = end; !tree.is_branch(next); --next) add_key(tree.key(next));
    followed_.add_range(next, end);
    size_ += end - next;
    if (next == StackTree::kRoot) return;
    ++size_;
    add_key(tree.key(next));
    used.add(tree.parent(next));
    forks_.add(tree.parent(next));
    branches.add(next);
  });
  first_branches_.resize(forks_.rank_all() + 1);
  branches.for_each_falling([&](uint32_t node) { ++first_branches_[forks_.rank_of(tree.parent(node))]; });
  std::inclusive_scan(first_branches_.begin(), first_branches_.end(), first_branches_.begin());
  branches_.resize(first_branches_.back());
  branches.for_each_falling([&](uint32_t node) {
    branches_[--first_branches_[forks_.rank_of(tree.parent(node))]] = {node, tree.key(node)};
  });
}

}  // namespace hotseam
