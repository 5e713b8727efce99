// A copied stack goes into the recording, so it must not hold the application's data. Unwinding needs only return
// addresses and the links between frames. It keeps to the rules of a signal handler.
#pragma once

#include <span>

#include "unwind/module_finder.hpp"
#include "unwind/rule_finder.hpp"

namespace hotseam::unwind {

// A bit for each register of `frame` that holds an operand of the first rule from there on that needs libunwind. It
// need not be an address: OpenSSL keeps the size of a frame in one.
template <Memory M>
[[gnu::noinline]] uint32_t operands_of_complex_rule(const M& memory, ModuleFinder<M>& modules, Frame frame) {
  constexpr int kMostFrames = 64;
  uint32_t unchanged = ~0U;
  for (int i = 0; i < kMostFrames; ++i) {
    const Address pc = frame.pc.instruction();
    const Module* module = modules.find(pc);
    const auto info = module != nullptr ? find_frame_info(memory, module->image.eh_frame_hdr, pc) : std::nullopt;
    if (!info) break;
    CfaMachine machine(memory, *info, pc, {kDwarfFp, kDwarfSp});
    const UnwindRule rule = rule_at(memory, *info, pc, machine);
    if (rule.kind == UnwindRule::Kind::too_complex) return machine.registers_of_frame_end() & unchanged;
    const bool is_plain = rule.kind == UnwindRule::Kind::from_sp || rule.kind == UnwindRule::Kind::from_fp;
    const std::optional<Frame> caller = is_plain ? apply_rule(memory, rule, frame) : std::nullopt;
    if (!caller) break;
    unchanged &= kKeptByCalls & ~machine.saved_registers();
    frame = *caller;
  }
  return 0;
}

template <Memory M>
class StackScrubber {
 public:
  // `code` has the ranges of the modules and of generated code.
  StackScrubber(const M& memory, std::span<const AddressRange> code, Address copied_from)
      : memory_(memory), code_(code), stack_{copied_from, copied_from + kFarthestLink} {}

  // Sets all other words to 0.
  void scrub(std::span<uint64_t> words) const {
    for (uint64_t& word : words) word = kept_of(word);
  }

  void scrub(StackSnapshot& start, uint64_t operands) const {
    operands |= uint64_t{1} << kDwarfPc | uint64_t{1} << kDwarfSp;
    for (size_t r = 0; r < start.registers.size(); ++r) {
      if ((operands >> r & 1) == 0) start.registers[r] = kept_of(start.registers[r]);
    }
  }

 private:
  static constexpr Address kFarthestLink = 1 << 20;

  // A return address loses its signature, which no other process could check.
  uint64_t kept_of(uint64_t word) const {
    constexpr uint64_t kSmallest = 1 << 16;
    constexpr uint64_t kLargest = uint64_t{1} << 57;
    const Address address = without_signature(word);
    if (address < kSmallest || address > kLargest) return 0;
    if (stack_.contains(word)) return word;
    for (const AddressRange& range : code_) {
      // A program that is not position-independent lies where ordinary numbers do.
      if (range.contains(address)) return address > UINT32_MAX || follows_call(memory_, address) ? address : 0;
    }
    return 0;
  }

  const M& memory_;
  std::span<const AddressRange> code_;
  AddressRange stack_;
};

}  // namespace hotseam::unwind
