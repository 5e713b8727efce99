// Puts a file's stacks into their tree on a second thread, since that takes as long as decoding them.
#pragma once

#include <array>
#include <future>
#include <span>
#include <vector>

#include "recording/recording.hpp"

namespace hotseam::recording {

class StackBuilder {
 public:
  explicit StackBuilder(Recording& recording) : recording_(recording) {}

  // The next sample's stack begins with `kept` sites of the last one in this slot. The caller fills in the others.
  std::span<uint32_t> add(uint32_t slot, uint32_t kept, size_t added);

  // Gives the recording the tree, and each of its samples its stack.
  void finish();

 private:
  struct Batch {
    struct Stack {
      uint32_t slot, kept, added;
    };
    std::vector<Stack> stacks;
    std::vector<uint32_t> sites;
  };

  void collect();
  void build(const Batch& batch);

  Recording& recording_;
  size_t samples_with_stacks_ = 0;
  Batch batch_;
  // The second thread has these until `work_` is done.
  Batch in_work_;
  StackTree tree_;
  std::vector<uint32_t> leaves_;  // of the last batch
  std::array<std::vector<uint32_t>, kStackSlots> last_nodes_;
  std::future<void> work_;  // last, so that its destructor waits before the rest goes
};

}  // namespace hotseam::recording
