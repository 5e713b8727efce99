// Different keys often have frames in common, so nodes merge. Looking each new node up would miss the cache several
// times for every stack. So the result is written in preorder, from all the nodes that have come the same way.
#include "profile/expansion.hpp"

#include <algorithm>

#include "base/subtree.hpp"

namespace hotseam {
namespace {

class Expander {
 public:
  Expander(const PackedStacks& from, NumberSet stacks)
      : tree_(from.tree), results_(std::move(stacks)), used_(tree_, results_.members()) {
    list_frames(from);
  }

  [[gnu::flatten]] NumberMap expand(StackTree& to, uint32_t base) && {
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
    return std::move(results_);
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

  void list_frames(const PackedStacks& from) {
    links_.reserve(size_t{2} * used_.key_limit());
    links_.resize(used_.key_limit());
    std::vector<uint32_t> frames;
    for (uint32_t key = 0; key < used_.key_limit(); ++key) {
      if (!used_.has_key(key)) continue;
      frames.clear();
      from.add_frames(key, frames);
      for (uint32_t i = 0, at = key; i < frames.size(); at = links_[at].next, ++i) {
        const bool is_last = i + 1 == frames.size();
        links_[at] = {frames[i], is_last ? kNoMore : static_cast<uint32_t>(links_.size())};
        if (!is_last) links_.emplace_back();
      }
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
    results_.set_if_member(node, added);
    if (const uint32_t soon = node + kFetchedAhead; soon < tree_.size() && !tree_.is_branch(soon))
      __builtin_prefetch(links_.data() + std::min<size_t>(tree_.key(soon), links_.size()));
    used_.for_each_child(node, [&](uint32_t child, uint32_t key) {
      if (child != node + 1) {
        used_.fetch_ahead(child);
        results_.members().fetch_ahead(child);
      }
      add_cursor(child, key, added);
    });
  }

  const StackTree& tree_;
  NumberMap results_;
  Subtree used_;
  std::vector<Link> links_;
  std::vector<Cursor> next_;     // those on top of the stack that was added last
  std::vector<Cursor> waiting_;  // those with the same parent and frame lie together
};

}  // namespace

NumberMap expand_stacks(const PackedStacks& from, NumberSet stacks, StackTree& to, uint32_t base) {
  return Expander(from, std::move(stacks)).expand(to, base);
}

}  // namespace hotseam
