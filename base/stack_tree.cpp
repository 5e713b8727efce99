#include "base/stack_tree.hpp"

#include <algorithm>
#include <functional>

namespace hotseam {

std::vector<uint64_t> StackTree::totals(std::vector<uint64_t> weights) const {
  for (uint32_t node = size() - 1; node != kRoot; --node) weights[parent(node)] += weights[node];
  return weights;
}

void StackTree::index_appended() {
  for (uint32_t node = std::exchange(first_unindexed_, kRoot); node < size(); ++node) {
    if (is_branch(node)) index_.put(uint64_t{parent(node)} << 32 | key(node), node);
  }
}

StackTree::Links StackTree::link() const {
  Links links{std::vector<uint32_t>(size()), std::vector<uint32_t>(size())};
  // Most nodes are only children, which need no sorting.
  std::vector<bool> is_fork(size());
  for (uint32_t node = 1; node < size(); ++node) {
    if (std::exchange(links.first_child[parent(node)], node) != kRoot) is_fork[parent(node)] = true;
  }
  std::vector<std::pair<uint32_t, uint32_t>> by_key;
  for (uint32_t node = 1; node < size(); ++node) {
    if (!is_fork[parent(node)]) continue;
    by_key.emplace_back(key(node), node);
    links.first_child[parent(node)] = kRoot;
  }
  std::sort(by_key.begin(), by_key.end(), std::greater<>());
  for (const auto& [unused, node] : by_key) {
    links.next_sibling[node] = links.first_child[parent(node)];
    links.first_child[parent(node)] = node;
  }
  return links;
}

}  // namespace hotseam
