// Runs the DW_CFA instructions of a function up to one pc.
#pragma once

#include <array>

#include "unwind/common/eh_frame.hpp"

namespace hotseam::unwind {

// What a processor's UnwindRule makes of a row.
enum class RuleKind : uint16_t {
  missing,       // no call frame information covers the pc
  from_sp,       // the frame ends at sp + end_offset
  from_fp,       // the frame ends at fp + end_offset
  signal_frame,  // sp points to what the kernel has saved of an interrupted frame
  outermost,     // a thread's first frame
  too_complex,   // left to libunwind
  unreadable,    // a read failed on the way to it
};

// The DWARF numbers of a processor's registers.
struct CfaColumns {
  uint8_t fp;
  uint8_t sp;
};

// How a frame is laid out at one pc. The CFA is the frame's end.
struct CfaRow {
  // A saved register's place is its offset from the frame's end, which is negative, or one of these.
  static constexpr int32_t kUnchanged = 0;
  static constexpr int32_t kUndefined = 1;
  static constexpr int32_t kElsewhere = 2;
  static constexpr uint8_t kNoRegister = 0xff;

  AddressRange expression;  // that gives the frame's end, if no register does
  int32_t cfa_offset = 0;
  int32_t fp = kUnchanged;
  int32_t return_address = kUnchanged;
  uint32_t saved_registers = 0;  // a bit for each that the function has saved, and may use as it likes
  uint8_t cfa_register = kNoRegister;
  bool sp_has_rule = false;
};

template <Memory M>
class CfaMachine {
 public:
  CfaMachine(const M& memory, const FrameInfo& info, Address pc, CfaColumns columns)
      : memory_(memory), info_(info), pc_(pc), location_(info.code.start), columns_(columns) {}

  // Null if an instruction is unknown or cannot be read. Calls on_signing(address) for each negate_ra_state on the way.
  template <class Visitor>
  const CfaRow* run(Visitor on_signing) {
    if (!run(info_.initial_program, on_signing)) return nullptr;
    initial_ = row_;
    return run(info_.program, on_signing) ? &row_ : nullptr;
  }

  const CfaRow* run() {
    return run([](Address /*unused*/) {});
  }

  // After a run: a bit for each register from which the frame's end is computed. It knows the operands of the
  // operations that compilers and assembly programmers use for this.
  uint32_t registers_of_frame_end() const {
    enum : uint8_t { const1u = 0x08, const8s = 0x0f, constu, consts, plus_uconst = 0x23, breg0 = 0x70 };
    if (row_.cfa_register < kColumns) return 1U << row_.cfa_register;
    uint32_t registers = 0;
    for (DwarfCursor in(memory_, row_.expression.start); row_.expression.contains(in.position()) && in.ok();) {
      const uint8_t operation = in.byte();
      const bool is_register = operation >= breg0 && operation < breg0 + kColumns;
      if (is_register) registers |= 1U << (operation - breg0);
      if (is_register || operation == constu || operation == consts || operation == plus_uconst) in.uleb();
      if (operation >= const1u && operation <= const8s) in.skip(uint64_t{1} << (operation - const1u) / 2);
    }
    return registers;
  }

  uint32_t saved_registers() const { return row_.saved_registers; }

 private:
  static constexpr int32_t kUnchanged = CfaRow::kUnchanged;
  static constexpr int32_t kUndefined = CfaRow::kUndefined;
  static constexpr int32_t kElsewhere = CfaRow::kElsewhere;
  static constexpr uint8_t kColumns = 32;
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
    negate_ra_state = 0x2d,  // aarch64: the return address is signed from here on, or no longer
    gnu_args_size = 0x2e,
    // These carry an operand in their low six bits.
    advance_loc = 0x40,
    offset = 0x80,
    restore = 0xc0,
  };

  template <class Visitor>
  bool run(AddressRange program, Visitor& on_signing) {
    if (program.end - program.start > kLongestProgram) return false;
    DwarfCursor in(memory_, program.start);
    while (program.contains(in.position()) && location_ <= pc_) {
      const uint8_t code = in.byte();
      const auto operation = static_cast<Operation>(code >= advance_loc ? code & 0xc0 : code);
      const uint8_t operand = code & 0x3f;
      if (operation == negate_ra_state) on_signing(in.position() - 1);
      const bool known = move(operation, operand, in) || define_cfa(operation, in) || locate(operation, operand, in);
      if (!known || !in.ok()) return false;
    }
    return true;
  }

  bool move(Operation operation, uint8_t operand, DwarfCursor<M>& in) {
    switch (operation) {
      case nop:
      case negate_ra_state:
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
      row_.cfa_register = CfaRow::kNoRegister;
      row_.expression = {in.position(), in.position() + size % kLongestProgram};
      in.skip(size);
    } else {
      return operation == def_cfa_register;
    }
    return true;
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
        return place(which, which == info_.return_column ? initial_.return_address
                            : which == columns_.fp       ? initial_.fp
                                                         : kUnchanged);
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
    return place(which, at < 0 && at >= INT32_MIN ? static_cast<int32_t>(at) : kElsewhere);
  }

  bool place(uint64_t which, int32_t where) {
    if (which < kColumns && where != kUnchanged) row_.saved_registers |= 1U << which;
    if (which == columns_.fp) row_.fp = where;
    if (which == info_.return_column) row_.return_address = where;
    if (which == columns_.sp) row_.sp_has_rule = where != kUnchanged;
    return true;
  }

  const M& memory_;
  const FrameInfo& info_;
  Address pc_;
  Address location_;
  CfaColumns columns_;
  CfaRow row_;
  CfaRow initial_;
  std::array<CfaRow, 6> remembered_;
  size_t depth_ = 0;
};

}  // namespace hotseam::unwind
