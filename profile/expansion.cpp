// Different keys often have frames in common, so nodes merge. Looking each new node up would miss the cache several
// times for every stack. So the result is written in preorder, from all the nodes that have come the same way.
#include "profile/expansion.hpp"

#include <algorithm>
#include <numeric>

#include "base/number_set.hpp"

namespace hotseam {
namespace {

class Expander {
 public:
  Expander(const PackedStacks& from, std::span<uint32_t> stacks)
      : tree_(from.tree), stacks_(stacks), ends_(tree_.size()), used_(tree_.size()), forks_(tree_.size()) {
    for (const uint32_t stack : stacks) ends_.add(stack);
    used_ = ends_;
    std::vector<bool> keys(from.key_count);
    std::vector<uint32_t> branches;
    used_.for_each_falling([&](uint32_t node) {
      if (node == StackTree::kRoot) return;
      ++used_count_;
      used_.add(tree_.parent(node));
      keys[tree_.key(node)] = true;
      if (!is_branch(node)) return;
      forks_.add(tree_.parent(node));
      branches.push_back(node);
    });
    list_frames(from, keys);
    list_branches(branches);
    results_.resize(ends_.rank_all());
  }

  [[gnu::flatten]] void expand(StackTree& to, uint32_t base) {
    // Few keys have more than two frames. Room that is not used costs no memory.
    to.reserve(to.size() + 2 * used_count_);
    leave(StackTree::kRoot, base);
    while (!next_.empty() || !waiting_.empty()) {
      if (next_.size() == 1) {
        const Cursor only = next_.back();
        next_.clear();
        advance(only, to.append(only.parent, only.frame));
        continue;
      }
      std::ranges::sort(next_, std::greater(), &Cursor::frame);
      waiting_.insert(waiting_.end(), next_.begin(), next_.end());
      next_.clear();
      const Cursor first = waiting_.back();
      const uint32_t added = to.append(first.parent, first.frame);
      for (; !waiting_.empty() && waiting_.back().parent == first.parent && waiting_.back().frame == first.frame;
           waiting_.pop_back()) {
        advance(waiting_.back(), added);
      }
    }
    for (uint32_t& stack : stacks_) stack = results_[ends_.rank_of(stack)];
  }

 private:
  static constexpr uint32_t kNoMore = UINT32_MAX;

  // A key's frames are a chain of these. Its first has the key's own number.
  struct Link {
    uint32_t frame;
    uint32_t next;
  };
  // One frame of a node, which is to go on top of `parent` in the result.
  struct Cursor {
    uint32_t node;
    uint32_t parent;
    uint32_t frame;
    uint32_t next;
  };
  struct Branch {
    uint32_t node;
    uint32_t key;
  };

  // Most nodes come right after their parent.
  bool is_branch(uint32_t node) const { return tree_.parent(node) != node - 1; }

  void list_frames(const PackedStacks& from, const std::vector<bool>& keys) {
    links_.resize(from.key_count);
    std::vector<uint32_t> frames;
    for (uint32_t key = 0; key < from.key_count; ++key) {
      if (!keys[key]) continue;
      frames.clear();
      from.add_frames(key, frames);
      for (uint32_t i = 0, at = key; i < frames.size(); at = links_[at].next, ++i) {
        const bool is_last = i + 1 == frames.size();
        links_[at] = {frames[i], is_last ? kNoMore : static_cast<uint32_t>(links_.size())};
        if (!is_last) links_.emplace_back();
      }
    }
  }

  void list_branches(const std::vector<uint32_t>& nodes) {
    first_branches_.resize(forks_.rank_all() + 1);
    for (const uint32_t node : nodes) ++first_branches_[forks_.rank_of(tree_.parent(node))];
    std::inclusive_scan(first_branches_.begin(), first_branches_.end(), first_branches_.begin());
    branches_.resize(nodes.size());
    for (const uint32_t node : nodes) {
      branches_[--first_branches_[forks_.rank_of(tree_.parent(node))]] = {node, tree_.key(node)};
    }
  }

  void add_cursor(uint32_t node, uint32_t link, uint32_t parent) {
    next_.push_back({node, parent, links_[link].frame, links_[link].next});
  }

  // The cursor's frame has become the stack `added`.
  void advance(const Cursor& cursor, uint32_t added) {
    if (cursor.next == kNoMore) return leave(cursor.node, added);
    add_cursor(cursor.node, cursor.next, added);
  }

  void leave(uint32_t node, uint32_t added) {
    constexpr uint32_t kFetchedAhead = 3;
    if (ends_.has(node)) results_[ends_.rank_of(node)] = added;
    if (used_.has(node + 1) && !is_branch(node + 1)) {
      if (node + kFetchedAhead < tree_.size()) __builtin_prefetch(&links_[tree_.key(node + kFetchedAhead)]);
      add_cursor(node + 1, tree_.key(node + 1), added);
    }
    if (!forks_.has(node)) return;
    const uint32_t fork = forks_.rank_of(node);
    for (uint32_t at = first_branches_[fork]; at < first_branches_[fork + 1]; ++at) {
      tree_.fetch_ahead(branches_[at].node);
      add_cursor(branches_[at].node, branches_[at].key, added);
    }
  }

  const StackTree& tree_;
  std::span<uint32_t> stacks_;
  NumberSet ends_;
  NumberSet used_;
  NumberSet forks_;  // the parents of branches
  std::vector<Link> links_;
  std::vector<uint32_t> first_branches_;  // by fork
  std::vector<Branch> branches_;
  std::vector<uint32_t> results_;  // by end
  size_t used_count_ = 0;
  std::vector<Cursor> next_;     // those on top of the stack that was added last
  std::vector<Cursor> waiting_;  // those with the same parent and frame lie together
};

}  // namespace

void expand_stacks(const PackedStacks& from, std::span<uint32_t> stacks, StackTree& to, uint32_t base) {
  Expander(from, stacks).expand(to, base);
}

}  // namespace hotseam
