#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "agent/signal/messages.hpp"

namespace hotseam::agent {

// Keeps the stack of a deoptimized frame for as long as its callers follow it, since they come without theirs.
class FrameStacks {
 public:
  // Gives the sites from the leaf, valid until the next call, and corrects `sample.end`. `sent` came with the message.
  std::span<const uint64_t> stack_of(const DeoptMessage& head, SampleMessage& sample, std::span<const uint64_t> sent) {
    Kept& kept = kept_[sample.tid];
    if (head.is_caller_of_last) {
      kept.leaf = std::min(kept.leaf + 1, kept.sites.size());
      sample.end = kept.end;
    } else {
      // The frames that were copied for libunwind belong to the first sample alone.
      kept = {{sent.begin(), sent.end()}, 0, sample.has_copy ? WalkEnd::no_unwind_rule : sample.end};
    }
    if (head.caller_may_follow) return std::span(kept.sites).subspan(kept.leaf);
    last_ = std::move(kept);
    kept_.erase(sample.tid);
    return std::span(last_.sites).subspan(last_.leaf);
  }

 private:
  struct Kept {
    std::vector<uint64_t> sites;
    size_t leaf = 0;
    WalkEnd end = WalkEnd::whole;
  };

  std::unordered_map<uint32_t, Kept> kept_;
  Kept last_;
};

}  // namespace hotseam::agent
