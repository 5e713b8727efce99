#pragma once

#include <cstdint>
#include <vector>

#include "base/index_table.hpp"

namespace hotseam {

// Stacks of numbers that share their prefixes. A node's parent has a smaller index, so one pass over the indexes
// carries a value down the tree and one pass backwards sums it up, with no recursion.
class StackTree {
 public:
  static constexpr uint32_t kRoot = 0;  // the empty stack

  // The stack `parent` with `key` on top, which is added if it is new.
  uint32_t child(uint32_t parent, uint32_t key) {
    if (first_unindexed_ != kRoot) index_appended();
    const uint32_t added = size();
    if (parent + 1 < added) {
      // Most nodes come right after their parent, so only the others go into the table.
      if (nodes_[parent + 1].parent == parent && nodes_[parent + 1].key == key) return parent + 1;
      if (const uint32_t known = branches_.put(uint64_t{parent} << 32 | key, added); known != added) return known;
    }
    nodes_.push_back({parent, key});
    return added;
  }

  // As `child`, for a caller who knows that the stack is new. It searches nothing.
  uint32_t append(uint32_t parent, uint32_t key) {
    if (first_unindexed_ == kRoot) first_unindexed_ = size();
    nodes_.push_back({parent, key});
    return size() - 1;
  }

  // Frees the table that `child` searches. A later call may then add a stack a second time.
  void forget_branches() {
    branches_ = {};
    first_unindexed_ = kRoot;
  }

  void reserve(size_t count) { nodes_.reserve(count); }

  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }
  uint32_t parent(uint32_t node) const { return nodes_[node].parent; }
  uint32_t key(uint32_t node) const { return nodes_[node].key; }

  // For a node that is soon to be read.
  void fetch_ahead(uint32_t node) const { __builtin_prefetch(&nodes_[node]); }

  // Each node's weight plus that of all its descendants.
  std::vector<uint64_t> totals(std::vector<uint64_t> weights) const;

  // Calls enter(node) and leave(node) around the children of every node but the root, siblings in order of their keys.
  template <class Enter, class Leave>
  void walk(Enter enter, Leave leave) const {
    const Links links = link();
    for (uint32_t node = links.first_child[kRoot]; node != kRoot;) {
      enter(node);
      if (links.first_child[node] != kRoot) {
        node = links.first_child[node];
        continue;
      }
      for (; node != kRoot; node = parent(node)) {
        leave(node);
        if (links.next_sibling[node] != kRoot) break;
      }
      node = links.next_sibling[node];
    }
  }

 private:
  struct Node {
    uint32_t parent = 0;
    uint32_t key = 0;
  };
  // The root is nobody's child, so kRoot stands for "none".
  struct Links {
    std::vector<uint32_t> first_child;
    std::vector<uint32_t> next_sibling;
  };

  Links link() const;
  void index_appended();

  std::vector<Node> nodes_{Node{}};
  IndexTable branches_;
  uint32_t first_unindexed_ = kRoot;
};

}  // namespace hotseam
