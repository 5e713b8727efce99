// A copied stack goes into the recording, so it must not hold the application's data. Unwinding needs only return
// addresses and the links between frames. It keeps to the rules of a signal handler.
#pragma once

#include <span>

#include "unwind/x86_64/instruction.hpp"

namespace hotseam::unwind {

template <Memory M>
class StackScrubber {
 public:
  // `code` has the ranges of the modules and of generated code.
  StackScrubber(const M& memory, std::span<const AddressRange> code, Address copied_from)
      : memory_(memory), code_(code), stack_{copied_from, copied_from + kFarthestLink} {}

  // Sets all other words to 0.
  void scrub(std::span<uint64_t> words) const {
    for (uint64_t& word : words) {
      if (!is_needed(word)) word = 0;
    }
  }

  // `in_rule` has a bit for each register from which the innermost frame's rule computes its end.
  void scrub(StackSnapshot& start, uint32_t in_rule) const {
    in_rule |= 1U << kDwarfPc | 1U << kDwarfSp;
    for (size_t r = 0; r < start.registers.size(); ++r) {
      // A rule that names a register may scale it, as a count of words on the stack.
      if ((in_rule >> r & 1) == 0 && !is_needed(start.registers[r])) start.registers[r] = 0;
    }
  }

 private:
  static constexpr Address kFarthestLink = 1 << 20;

  bool is_needed(uint64_t word) const {
    constexpr uint64_t kSmallest = 1 << 16;
    constexpr uint64_t kLargest = uint64_t{1} << 57;
    if (word < kSmallest || word > kLargest) return false;
    if (stack_.contains(word)) return true;
    for (const AddressRange& range : code_) {
      // A program that is not position-independent lies where ordinary numbers do.
      if (range.contains(word)) return word > UINT32_MAX || follows_call(memory_, word);
    }
    return false;
  }

  const M& memory_;
  std::span<const AddressRange> code_;
  AddressRange stack_;
};

}  // namespace hotseam::unwind
