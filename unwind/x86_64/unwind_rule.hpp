// Boils call frame information down to what nearly every frame needs: where it ends, and where rbp was saved.
#pragma once

#include "unwind/common/cfa_machine.hpp"
#include "unwind/x86_64/registers.hpp"

namespace hotseam::unwind {

struct UnwindRule {
  using Kind = RuleKind;

  int32_t end_offset = 0;
  int16_t saved_fp_offset = 0;  // from the frame's end; 0 if fp is still the caller's
  Kind kind = Kind::missing;
};

// The rule of a frame that is at a call, in 32 bits. Distances are from the frame's end.
class ShortRule {
 public:
  // For from_sp and from_fp. Empty if the frame is too large.
  static std::optional<ShortRule> of(UnwindRule rule) {
    ShortRule cut;
    cut.end_offset_ = static_cast<uint16_t>(rule.end_offset);
    cut.fp_distance_ = static_cast<uint8_t>(-rule.saved_fp_offset);
    cut.is_from_fp_ = rule.kind == RuleKind::from_fp;
    const bool fits = cut.end_offset_ == rule.end_offset && -cut.fp_distance_ == rule.saved_fp_offset;
    return fits ? std::optional(cut) : std::nullopt;
  }

  Address end(Address sp, Address fp) const { return (is_from_fp_ ? fp : sp) + end_offset_; }
  static Address return_distance() { return kWord; }
  Address fp_distance() const { return fp_distance_; }  // 0 if it is not saved

 private:
  uint16_t end_offset_;
  uint8_t fp_distance_;
  bool is_from_fp_;
};

// The one expression worth knowing is the linker's for a PLT: rsp + 8 + ((pc & 15) >= N) * 8. 0 for any other.
template <Memory M>
int32_t size_of_plt_frame(const M& memory, AddressRange expression, Address pc) {
  constexpr uint64_t kPltStart = 0x1a'3f'00'80'08'77;
  constexpr uint32_t kPltEnd = 0x22'24'33'2a;
  constexpr uint8_t kLiteralZero = 0x30;
  const Address code = expression.start;
  Reads in(memory);
  if (expression.end - code != 11 || (in.word(code) & 0xffff'ffff'ffff) != kPltStart || in.u32(code + 7) != kPltEnd)
    return 0;
  return (pc & 15) + kLiteralZero >= in.u8(code + 6) ? 16 : 8;
}

// For a row whose return address is defined, and in which sp and fp are not computed.
template <Memory M>
UnwindRule rule_of_row(const M& memory, const FrameInfo& /*info*/, const CfaRow& row, Address pc) {
  const UnwindRule too_complex{.kind = RuleKind::too_complex};
  if (row.return_address != -8 || row.fp < INT16_MIN) return too_complex;
  const auto fp = static_cast<int16_t>(std::min(row.fp, 0));
  if (row.cfa_register == kDwarfSp) return {row.cfa_offset, fp, RuleKind::from_sp};
  if (row.cfa_register == kDwarfFp) return {row.cfa_offset, fp, RuleKind::from_fp};
  const int32_t size = row.cfa_register == CfaRow::kNoRegister ? size_of_plt_frame(memory, row.expression, pc) : 0;
  return size != 0 ? UnwindRule{size, fp, RuleKind::from_sp} : too_complex;
}

// An old C library's _start has no call frame information. It is known by the hlt that follows its only call.
template <Memory M>
bool is_in_start(const M& memory, CodeAddress pc) {
  constexpr uint8_t kHalt = 0xf4;
  return pc.is_return_address() && Reads(memory).u8(pc.value()) == kHalt;
}

// For from_sp, from_fp and signal_frame. Empty if the stack cannot be read.
template <Memory M>
std::optional<Frame> apply_rule(const M& memory, UnwindRule rule, const Frame& frame) {
  if (rule.kind == UnwindRule::Kind::signal_frame) return interrupted_frame(memory, context_in_signal_frame(frame.sp));
  const Address end = (rule.kind == UnwindRule::Kind::from_sp ? frame.sp : frame.fp) + rule.end_offset;
  Reads in(memory);
  const Address fp = rule.saved_fp_offset != 0 ? in.word(end + rule.saved_fp_offset) : frame.fp;
  const Frame caller = calling_frame(in.word(end - kWord), end, fp);
  return in.ok() ? std::optional(caller) : std::nullopt;
}

}  // namespace hotseam::unwind
