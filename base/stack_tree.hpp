#pragma once

#include <cstdint>
#include <vector>

#include "base/index_table.hpp"
#include "base/packed_table.hpp"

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
      if (nodes_[parent + 1] == uint64_t{key} * 2) return parent + 1;
      if (const uint32_t known = index_.put(uint64_t{parent} << 32 | key, added); known != added) return known;
    }
    return add(parent, key);
  }

  // As `child`, for a caller who knows that the stack is new. It searches nothing.
  uint32_t append(uint32_t parent, uint32_t key) {
    if (first_unindexed_ == kRoot) first_unindexed_ = size();
    return add(parent, key);
  }

  // Frees the table that `child` searches. A later call may then add a stack a second time.
  void forget_branches() {
    index_ = {};
    first_unindexed_ = kRoot;
  }

  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }
  [[gnu::always_inline]] uint32_t parent(uint32_t node) const {
    return is_branch(node) ? branches_[nodes_[node] / 2].parent : node - 1;
  }
  [[gnu::always_inline]] uint32_t key(uint32_t node) const {
    return is_branch(node) ? branches_[nodes_[node] / 2].key : static_cast<uint32_t>(nodes_[node] / 2);
  }
  // Most nodes come right after their parent. The others are branches, and so is the root.
  [[gnu::always_inline]] bool is_branch(uint32_t node) const { return nodes_[node] % 2 != 0; }

  // For a node that is soon to be read.
  [[gnu::always_inline]] void fetch_ahead(uint32_t node) const { nodes_.fetch_ahead(node); }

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
  struct Branch {
    uint32_t parent = 0;
    uint32_t key = 0;

    static constexpr std::tuple kMembers{&Branch::parent, &Branch::key};
  };
  // The root is nobody's child, so kRoot stands for "none".
  struct Links {
    std::vector<uint32_t> first_child;
    std::vector<uint32_t> next_sibling;
  };

  uint32_t add(uint32_t parent, uint32_t key) {
    if (parent + 1 == size()) {
      nodes_.push_back(uint64_t{key} * 2);
    } else {
      nodes_.push_back(branches_.size() * 2 + 1);
      branches_.push_back({parent, key});
    }
    return size() - 1;
  }

  Links link() const;
  void index_appended();

  PackedTable<uint64_t> nodes_{1};  // twice the key, or for a branch twice its number plus one
  PackedTable<Branch> branches_{Branch{}};
  IndexTable index_;  // of the branches
  uint32_t first_unindexed_ = kRoot;
};

}  // namespace hotseam
