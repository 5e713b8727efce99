// Boils call frame information down to what nearly every frame needs: where it ends, and where x29 and x30 were saved.
#pragma once

#include "unwind/aarch64/instruction.hpp"
#include "unwind/common/cfa_machine.hpp"

namespace hotseam::unwind {

struct alignas(8) UnwindRule {
  using Kind = RuleKind;

  int32_t end_offset = 0;
  int32_t saved_fp_offset = 0;  // these two from the frame's end; 0 if the value is still in its register
  int32_t return_offset = 0;
  Kind kind = Kind::missing;
};

// The rule of a frame that is at a call, in 32 bits. Distances are from the frame's end.
class ShortRule {
 public:
  // For from_sp and from_fp. Empty if the frame is too large, or keeps x29 apart from x30.
  static std::optional<ShortRule> of(UnwindRule rule) {
    ShortRule cut;
    cut.end_words_ = rule.end_offset / 8;
    cut.return_words_ = -rule.return_offset / 8;
    cut.saves_fp_ = rule.saved_fp_offset != 0 ? 1 : 0;
    cut.is_from_fp_ = rule.kind == RuleKind::from_fp ? 1 : 0;
    const bool fits = cut.end(0, 0) == static_cast<Address>(rule.end_offset) && rule.return_offset != 0 &&
                      cut.return_distance() + rule.return_offset == 0 && cut.fp_distance() + rule.saved_fp_offset == 0;
    return fits ? std::optional(cut) : std::nullopt;
  }

  Address end(Address sp, Address fp) const { return (is_from_fp_ != 0 ? fp : sp) + end_words_ * kWord; }
  Address return_distance() const { return return_words_ * kWord; }
  Address fp_distance() const { return saves_fp_ != 0 ? return_distance() + kWord : 0; }  // 0 if it is not saved

 private:
  uint32_t end_words_ : 15;
  uint32_t return_words_ : 15;
  uint32_t saves_fp_ : 1;
  uint32_t is_from_fp_ : 1;
};

// For a row whose return address is defined, and in which sp and fp are not computed.
template <Memory M>
UnwindRule rule_of_row(const M& /*memory*/, const FrameInfo& info, const CfaRow& row, Address /*pc*/) {
  const bool is_plain = info.return_column == kLr && row.return_address != CfaRow::kElsewhere &&
                        (row.cfa_register == kSp || row.cfa_register == kFp);
  if (!is_plain) return {.kind = RuleKind::too_complex};
  return {row.cfa_offset, std::min(row.fp, 0), row.return_address,
          row.cfa_register == kSp ? RuleKind::from_sp : RuleKind::from_fp};
}

// An old C library's _start has no call frame information. It is known by clearing x29 and x30 a little before.
template <Memory M>
bool is_in_start(const M& memory, CodeAddress pc) {
  constexpr Address kLongestStart = 20 * kInstructionSize;
  constexpr uint64_t kClearFrameRecord = 0xd280'001e'd280'001d;
  for (Address at = pc.value() - 2 * kInstructionSize; pc.value() - at < kLongestStart; at -= kInstructionSize) {
    if (read_word(memory, at) == kClearFrameRecord) return pc.is_return_address();
    const Instruction::Kind kind = instruction_at(memory, at).kind;
    if (kind != Instruction::Kind::other && kind < Instruction::Kind::add) break;
  }
  return false;
}

// For from_sp, from_fp and signal_frame. Empty if the stack cannot be read.
template <Memory M>
std::optional<Frame> apply_rule(const M& memory, UnwindRule rule, const Frame& frame) {
  if (rule.kind == RuleKind::signal_frame) return interrupted_frame(memory, context_in_signal_frame(frame.sp));
  const Address end = (rule.kind == RuleKind::from_sp ? frame.sp : frame.fp) + rule.end_offset;
  const std::optional<Address> fp =
      rule.saved_fp_offset != 0 ? read_word(memory, end + rule.saved_fp_offset) : frame.fp;
  const std::optional<Address> return_address =
      rule.return_offset != 0 ? read_word(memory, end + rule.return_offset) : register_of(memory, frame, kLr);
  return fp && return_address ? std::optional(calling_frame(*return_address, end, *fp)) : std::nullopt;
}

}  // namespace hotseam::unwind
