#include "profile/call_tree.hpp"

namespace hotseam {
namespace {

// Copies stacks from one tree to below a node of another. Stacks that come in a row with the same `base` pay for their
// common prefix once.
class StackCopier {
 public:
  StackCopier(const StackTree& from, StackTree& to) : from_(from), to_(to), copies_(from.size()) {}

  uint32_t copy(uint32_t stack, uint32_t base) {
    copies_[StackTree::kRoot] = {base, base};
    for (; copies_[stack].base != base; stack = from_.parent(stack)) pending_.push_back(stack);
    uint32_t node = copies_[stack].node;
    for (; !pending_.empty(); pending_.pop_back()) {
      node = to_.child(node, from_.key(pending_.back()));
      copies_[pending_.back()] = {base, node};
    }
    return node;
  }

  uint32_t copy_reversed(uint32_t stack, uint32_t base) {
    for (; stack != StackTree::kRoot; stack = from_.parent(stack)) base = to_.child(base, from_.key(stack));
    return base;
  }

 private:
  struct Copy {
    uint32_t base = UINT32_MAX;
    uint32_t node = 0;
  };

  const StackTree& from_;
  StackTree& to_;
  std::vector<Copy> copies_;
  std::vector<uint32_t> pending_;
};

void arrange_stacks(CallTree& tree, const View& view, const Selection& selection, const ViewOptions& options) {
  StackCopier copier(view.stacks, tree.unmerged);
  tree.unmerged_self.resize(1);
  for (const Selection::Entry& entry : selection.entries) {
    const uint32_t base =
        options.threads ? tree.unmerged.child(StackTree::kRoot, view.threads[entry.thread].frame) : StackTree::kRoot;
    const uint32_t node = options.reverse ? copier.copy_reversed(entry.stack, base) : copier.copy(entry.stack, base);
    tree.unmerged_self.resize(tree.unmerged.size());
    tree.unmerged_self[node] += entry.count;
    tree.entry_nodes.push_back(node);
  }
}

void merge_by_label(CallTree& tree) {
  tree.merged_into.resize(tree.unmerged.size());
  for (uint32_t node = 1; node < tree.unmerged.size(); ++node) {
    tree.merged_into[node] =
        tree.nodes.child(tree.merged_into[tree.unmerged.parent(node)], tree.labels.of_frame[tree.unmerged.key(node)]);
  }
  tree.self.resize(tree.nodes.size());
  for (uint32_t node = 1; node < tree.unmerged.size(); ++node) {
    tree.self[tree.merged_into[node]] += tree.unmerged_self[node];
  }
}

}  // namespace

CallTree build_call_tree(const View& view, const Selection& selection, const ViewOptions& options) {
  CallTree tree{.labels = label_frames(view, options)};
  arrange_stacks(tree, view, selection, options);
  merge_by_label(tree);
  return tree;
}

}  // namespace hotseam
