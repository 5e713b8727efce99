#pragma once

#include <array>
#include <atomic>

#include "unwind/common/memory.hpp"

namespace hotseam::agent {

// By thread: the caller of the frame that it last deoptimized, if that caller's code is invalid too. Invalid code
// cannot be entered again, so such a frame's callers have not changed when its turn comes. Without this, a deep
// recursion would be walked once for each of its frames. Threads that share a slot only cause more walks.
class InvalidCallers {
 public:
  struct Frame {
    unwind::Address sp = 0;  // 0 for none
    unwind::Address pc = 0;
    uint32_t compile_id = 0;
  };

  // How many frames this one is from the last that was walked. 0 if it is not the one that was noted.
  uint32_t distance_of(uint64_t thread, const Frame& frame) const {
    const uint64_t noted = slots_[slot_of(thread)].load(std::memory_order_relaxed);
    return (noted & ~kDistances) == hash_of(thread, frame) ? noted & kDistances : 0;
  }

  void note(uint64_t thread, const Frame& caller, uint16_t distance) {
    slots_[slot_of(thread)].store(caller.sp != 0 ? hash_of(thread, caller) | distance : 0, std::memory_order_relaxed);
  }

 private:
  static constexpr uint64_t kDistances = UINT16_MAX;
  static constexpr size_t kSlots = 1024;

  static size_t slot_of(uint64_t thread) { return mix(0, thread) % kSlots; }
  static uint64_t hash_of(uint64_t thread, const Frame& frame) {
    return mix(mix(mix(mix(0, thread), frame.sp), frame.pc), frame.compile_id) & ~kDistances;
  }

  std::array<std::atomic<uint64_t>, kSlots> slots_{};
};

}  // namespace hotseam::agent
