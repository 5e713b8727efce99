// The native frames at the root of a Java thread's stack, from its first frame to its first call of Java. They seldom
// change, and checking their return addresses costs far less than walking them.
#pragma once

#include <array>
#include <span>

#include "unwind/frame.hpp"

namespace hotseam::hotspot {

class ThreadRoot {
 public:
  static constexpr size_t kMostFrames = 12;

  // From the innermost. False if there is no room.
  bool add(const unwind::Frame& frame, unwind::Id site) {
    if (count_ == 0) base_ = frame.sp;
    const unwind::Address offset = frame.sp - base_;
    if (count_ == kMostFrames || offset > UINT16_MAX || site == 0 || site > UINT32_MAX || frame.context != 0)
      return false;
    offsets_[count_] = static_cast<uint16_t>(offset);
    sites_[count_++] = static_cast<uint32_t>(site);
    sum_ = step(sum_, frame.pc.value());
    return true;
  }

  // A frame's return address lies just below it.
  template <unwind::Memory M>
  bool is_still_there(const M& memory) const {
    unwind::Reads in(memory);
    uint64_t sum = 0;
    for (size_t i = 0; i < count_; ++i) sum = step(sum, in.word(base_ + offsets_[i] - unwind::kWord));
    return sum == sum_;
  }

  std::span<const uint32_t> sites() const { return {sites_.data(), count_}; }

 private:
  static uint64_t step(uint64_t sum, unwind::Address pc) { return std::rotl(sum, 17) ^ pc; }

  unwind::Address base_ = 0;
  uint64_t sum_ = 0;
  uint64_t count_ = 0;
  std::array<uint32_t, kMostFrames> sites_{};
  std::array<uint16_t, kMostFrames> offsets_{};
};

}  // namespace hotseam::hotspot
