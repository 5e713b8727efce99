#pragma once

#include <span>
#include <vector>

#include "base/number_set.hpp"
#include "base/stack_tree.hpp"

namespace hotseam {

// The part of a tree that leads to some of its stacks, to be read from the root down. A node that is no branch takes
// only a few bits here.
class Subtree {
 public:
  Subtree(const StackTree& tree, const NumberSet& ends);

  // Without the root.
  uint32_t size() const { return size_; }
  // All its keys are below this.
  uint32_t key_limit() const { return static_cast<uint32_t>(keys_.size()); }
  bool has_key(uint32_t key) const { return keys_[key].is_used; }

  // For a node whose children are soon to be asked for.
  [[gnu::always_inline]] void fetch_ahead(uint32_t node) const {
    tree_.fetch_ahead(node);
    followed_.fetch_ahead(node);
    forks_.fetch_ahead(node);
  }

  // Calls visit(child, key), in the order of their numbers.
  template <class Visit>
  void for_each_child(uint32_t node, Visit visit) const {
    if (goes_on(node)) visit(node + 1, tree_.key(node + 1));
    for (const Branch& branch : branches_of(node)) visit(branch.node, branch.key);
  }

  // Calls visit(node, key, depth) in preorder. The root is left out, and has the depth 0.
  template <class Visit>
  void walk(Visit visit) const {
    struct Place {
      uint32_t node, key, depth;
    };
    std::vector<Place> waiting;
    for (Place at{StackTree::kRoot, 0, 0};; visit(at.node, at.key, at.depth)) {
      const std::span<const Branch> branches = branches_of(at.node);
      for (auto branch = branches.rbegin(); branch != branches.rend(); ++branch)
        waiting.push_back({branch->node, branch->key, at.depth + 1});
      if (goes_on(at.node)) {
        at = {at.node + 1, tree_.key(at.node + 1), at.depth + 1};
        continue;
      }
      if (waiting.empty()) return;
      at = waiting.back();
      waiting.pop_back();
    }
  }

 private:
  struct Branch {
    uint32_t node;
    uint32_t key;
  };
  // A bit would be slower to set, and after a store to a char the compiler must load everything again.
  struct Key {
    bool is_used = false;
  };

  bool goes_on(uint32_t node) const { return followed_.has(node); }
  std::span<const Branch> branches_of(uint32_t node) const {
    if (!forks_.has(node)) return {};
    const uint32_t fork = forks_.rank_of(node);
    return {branches_.data() + first_branches_[fork], branches_.data() + first_branches_[fork + 1]};
  }

  const StackTree& tree_;
  uint32_t size_ = 0;
  std::vector<Key> keys_;
  NumberSet followed_;                    // by a child, which is the next node
  NumberSet forks_;                       // the parents of branches
  std::vector<uint32_t> first_branches_;  // by fork
  std::vector<Branch> branches_;
};

}  // namespace hotseam
