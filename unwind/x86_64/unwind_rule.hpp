// Boils call frame information down to what nearly every frame needs: where it ends, and where rbp was saved.
#pragma once

#include <array>

#include "unwind/common/eh_frame.hpp"
#include "unwind/x86_64/registers.hpp"

namespace hotseam::unwind {

struct UnwindRule {
  enum class Kind : uint16_t {
    missing,       // no call frame information covers the pc
    from_sp,       // the frame ends at sp + end_offset
    from_fp,       // the frame ends at fp + end_offset
    signal_frame,  // sp points to a ucontext_t
    outermost,     // a thread's first frame
    too_complex,   // left to libunwind
    unreadable,    // a read failed on the way to it
  };

  int32_t end_offset = 0;
  int16_t saved_fp_offset = 0;  // from the frame's end; 0 if fp is still the caller's
  Kind kind = Kind::missing;
};

// Runs the DW_CFA instructions of a function up to one pc.
template <Memory M>
class CfaMachine {
 public:
  CfaMachine(const M& memory, const FrameInfo& info, Address pc)
      : memory_(memory), info_(info), pc_(pc), location_(info.code.start) {}

  UnwindRule rule() {
    using Kind = UnwindRule::Kind;
    const UnwindRule too_complex{.kind = Kind::too_complex};
    if (info_.is_signal_frame) return {.kind = Kind::signal_frame};
    if (!run(info_.initial_program)) return too_complex;
    initial_ = row_;
    if (!run(info_.program)) return too_complex;

    if (row_.return_address == kUndefined) return {.kind = Kind::outermost};
    if (row_.return_address != -8 || row_.fp == kElsewhere || row_.sp_has_rule) return too_complex;
    if (row_.cfa_register != kDwarfSp && row_.cfa_register != kDwarfFp) return too_complex;
    return {row_.cfa_offset, row_.fp == kUndefined ? kUnchanged : row_.fp,
            row_.cfa_register == kDwarfSp ? Kind::from_sp : Kind::from_fp};
  }

  // After rule(): a bit for each register, by its DWARF number, from which the frame's end is computed.
  uint32_t registers_of_frame_end() const {
    return row_.cfa_register <= kDwarfPc ? 1U << row_.cfa_register : row_.expression_registers;
  }

  // The same for those that the function has saved, and may use as it likes.
  uint32_t saved_registers() const { return row_.saved_registers; }

 private:
  // A saved register's place is its offset from the frame's end, which is negative, or one of these.
  static constexpr int16_t kUnchanged = 0;
  static constexpr int16_t kUndefined = 1;
  static constexpr int16_t kElsewhere = 2;
  static constexpr uint8_t kNoRegister = 0xff;
  static constexpr uint64_t kLongestProgram = 1 << 20;

  enum Operation : uint8_t {
    nop,
    set_loc,
    advance_loc1,
    advance_loc2,
    advance_loc4,
    offset_extended,
    restore_extended,
    undefined,
    same_value,
    in_register,
    remember_state,
    restore_state,
    def_cfa,
    def_cfa_register,
    def_cfa_offset,
    def_cfa_expression,
    expression,
    offset_extended_sf,
    def_cfa_sf,
    def_cfa_offset_sf,
    val_offset,
    val_offset_sf,
    val_expression,
    gnu_args_size = 0x2e,
    // These carry an operand in their low six bits.
    advance_loc = 0x40,
    offset = 0x80,
    restore = 0xc0,
  };

  struct Row {
    int32_t cfa_offset = 0;
    int16_t fp = kUnchanged;
    int16_t return_address = kUnchanged;
    uint8_t cfa_register = kNoRegister;
    bool sp_has_rule = false;
    uint16_t expression_registers = 0;
    uint16_t saved_registers = 0;
  };

  bool run(AddressRange program) {
    if (program.end - program.start > kLongestProgram) return false;
    DwarfCursor in(memory_, program.start);
    while (program.contains(in.position()) && location_ <= pc_) {
      const uint8_t code = in.byte();
      const auto operation = static_cast<Operation>(code >= advance_loc ? code & 0xc0 : code);
      const uint8_t operand = code & 0x3f;
      const bool known = move(operation, operand, in) || define_cfa(operation, in) || locate(operation, operand, in);
      if (!known || !in.ok()) return false;
    }
    return true;
  }

  bool move(Operation operation, uint8_t operand, DwarfCursor<M>& in) {
    switch (operation) {
      case nop:
        return true;
      case gnu_args_size:
        in.uleb();
        return true;
      case set_loc:
        location_ = in.pointer(info_.address_encoding);
        return true;
      case advance_loc:
        return advance(operand);
      case advance_loc1:
        return advance(in.byte());
      case advance_loc2:
        return advance(in.template next<uint16_t>());
      case advance_loc4:
        return advance(in.template next<uint32_t>());
      case remember_state:
        if (depth_ == remembered_.size()) return false;
        remembered_[depth_++] = row_;
        return true;
      case restore_state:
        if (depth_ == 0) return false;
        row_ = remembered_[--depth_];
        return true;
      default:
        return false;
    }
  }

  bool define_cfa(Operation operation, DwarfCursor<M>& in) {
    if (operation == def_cfa || operation == def_cfa_sf || operation == def_cfa_register) {
      row_.cfa_register = static_cast<uint8_t>(in.uleb());
    }
    if (operation == def_cfa || operation == def_cfa_offset) {
      row_.cfa_offset = static_cast<int32_t>(in.uleb());
    } else if (operation == def_cfa_sf || operation == def_cfa_offset_sf) {
      row_.cfa_offset = static_cast<int32_t>(scaled(in.sleb()));
    } else if (operation == def_cfa_expression) {
      const uint64_t size = in.uleb();
      define_cfa_by_expression(in.position(), size);
      in.skip(size);
    } else {
      return operation == def_cfa_register;
    }
    return true;
  }

  // The one expression worth knowing is the linker's for a PLT: rsp + 8 + ((pc & 15) >= N) * 8.
  void define_cfa_by_expression(Address code, uint64_t size) {
    constexpr uint64_t kPltStart = 0x1a'3f'00'80'08'77;
    constexpr uint32_t kPltEnd = 0x22'24'33'2a;
    constexpr uint8_t kLiteralZero = 0x30;
    row_.cfa_register = kNoRegister;
    row_.expression_registers = registers_in_expression({code, code + size % kLongestProgram});
    Reads in(memory_);
    if (size != 11 || (in.word(code) & 0xffff'ffff'ffff) != kPltStart || in.u32(code + 7) != kPltEnd) return;
    row_.cfa_register = kDwarfSp;
    row_.cfa_offset = (pc_ & 15) + kLiteralZero >= in.u8(code + 6) ? 16 : 8;
  }

  // It knows the operands of the operations that compilers and assembly programmers use for this.
  uint16_t registers_in_expression(AddressRange code) const {
    enum : uint8_t { const1u = 0x08, const8s = 0x0f, constu, consts, plus_uconst = 0x23, breg0 = 0x70 };
    uint16_t registers = 0;
    for (DwarfCursor in(memory_, code.start); code.contains(in.position()) && in.ok();) {
      const uint8_t operation = in.byte();
      const bool is_register = operation >= breg0 && operation < breg0 + kDwarfPc;
      if (is_register) registers |= 1 << (operation - breg0);
      if (is_register || operation == constu || operation == consts || operation == plus_uconst) in.uleb();
      if (operation >= const1u && operation <= const8s) in.skip(uint64_t{1} << (operation - const1u) / 2);
    }
    return registers;
  }

  bool locate(Operation operation, uint8_t operand, DwarfCursor<M>& in) {
    const uint64_t which = operation >= offset ? operand : in.uleb();
    switch (operation) {
      case offset:
      case offset_extended:
        return save_at(which, scaled(in.uleb()));
      case offset_extended_sf:
        return save_at(which, scaled(in.sleb()));
      case restore:
      case restore_extended:
        return place(which, which == kDwarfPc ? initial_.return_address : which == kDwarfFp ? initial_.fp : kUnchanged);
      case undefined:
        return place(which, kUndefined);
      case same_value:
        return place(which, kUnchanged);
      case in_register:
      case val_offset:
      case val_offset_sf:
        in.uleb();
        return place(which, kElsewhere);
      case expression:
      case val_expression:
        in.skip(in.uleb() % kLongestProgram);
        return place(which, kElsewhere);
      default:
        return false;
    }
  }

  int64_t scaled(uint64_t factor) const { return static_cast<int64_t>(factor * info_.data_alignment); }

  bool advance(uint64_t delta) {
    location_ += delta * info_.code_alignment;
    return true;
  }

  bool save_at(uint64_t which, int64_t at) {
    return place(which, at < 0 && at >= INT16_MIN ? static_cast<int16_t>(at) : kElsewhere);
  }

  bool place(uint64_t which, int16_t where) {
    if (which < kDwarfPc && where != kUnchanged) row_.saved_registers |= 1 << which;
    if (which == kDwarfFp) row_.fp = where;
    if (which == kDwarfPc) row_.return_address = where;
    if (which == kDwarfSp) row_.sp_has_rule = where != kUnchanged;
    return true;
  }

  const M& memory_;
  const FrameInfo& info_;
  Address pc_;
  Address location_;
  Row row_;
  Row initial_;
  std::array<Row, 6> remembered_;
  size_t depth_ = 0;
};

template <Memory M>
UnwindRule find_unwind_rule(const M& memory, Address eh_frame_hdr, Address pc) {
  const std::optional<FrameInfo> info = find_frame_info(memory, eh_frame_hdr, pc);
  return info ? CfaMachine<M>(memory, *info, pc).rule() : UnwindRule{};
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
  if (rule.kind == UnwindRule::Kind::signal_frame) return interrupted_frame(memory, frame.sp);
  const Address end = (rule.kind == UnwindRule::Kind::from_sp ? frame.sp : frame.fp) + rule.end_offset;
  Reads in(memory);
  const Address fp = rule.saved_fp_offset != 0 ? in.word(end + rule.saved_fp_offset) : frame.fp;
  const Frame caller = calling_frame(in.word(end - kWord), end, fp);
  return in.ok() ? std::optional(caller) : std::nullopt;
}

}  // namespace hotseam::unwind
