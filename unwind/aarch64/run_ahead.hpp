// Finds the caller of code that has no unwind information, by following its instructions on paper to where it leaves.
// Only moves, additions and the stack's words are modelled, and branches are guessed, so check what it finds.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>

#include "unwind/aarch64/instruction.hpp"
#include "unwind/common/paper_stack.hpp"

namespace hotseam::unwind {

template <Memory M>
class RunAhead {
 public:
  using Value = std::optional<Address>;

  RunAhead(const M& memory, const Frame& frame, AddressRange code, int budget)
      : memory_(memory), code_(code), pc_(frame.pc.value()), budget_(budget), stack_(memory, frame.sp) {
    for (uint8_t r = 0; r < kRegisters; ++r) set(r, register_of(memory, frame, r));
  }

  // One instruction.
  std::optional<RunStop> step() {
    if (budget_-- <= 0) return RunStop::out_of_budget;
    const Instruction instruction = instruction_at(memory_, pc_);
    const Address target = pc_ + instruction.immediate;
    pc_ += kInstructionSize;
    switch (instruction.kind) {
      case Kind::dead_end:
        return take_other_branch() ? std::nullopt : std::optional(RunStop::out_of_budget);
      case Kind::conditional_jump:
        // JDK 8 takes sp from x29 after a call to a method handle only. In other compiled code, x29 holds anything.
        if (target == pc_ + kInstructionSize && takes_sp_from_fp(instruction_at(memory_, pc_))) pc_ = target;
        if (target > pc_ && code_.contains(target)) branches_.pass_forward_branch({target, sp()});
        return std::nullopt;
      case Kind::jump:
        return jump(target);
      case Kind::call:
      case Kind::register_call:
        jump_target_ = instruction.kind == Kind::call ? Value(target) : Value();
        known_ &= kKeptByCalls | 1U << kSp;
        unchanged_fields_.reset();
        return RunStop::after_call;
      case Kind::register_jump:
      case Kind::ret:
        return leave_by(instruction);
      case Kind::load:
      case Kind::store:
        return access(instruction);
      default:
        return calculate(instruction);
    }
  }

  // Can be called again after an after_ stop.
  RunStop run() {
    std::optional<RunStop> stop;
    while (!stop) stop = step();
    return *stop;
  }

  void allow_at_least(int instructions) { budget_ = std::max(budget_, instructions); }

  RunStop run_to_exit() {
    RunStop stop = run();
    while (stop == RunStop::after_call || stop == RunStop::after_enter || stop == RunStop::after_leave) stop = run();
    return stop;
  }

  // Loads of the fields of what that register points to are followed too, until a store or a call may change them.
  void follow_fields_of(uint8_t r) {
    fields_base_ = r;
    unchanged_fields_.set();
  }

  // After a stop: whether the run has left by an entry of the procedure linkage table.
  bool has_left_plt_entry(RunStop stop, Address /*start*/) const {
    const auto loads_target = [&](Address count) {
      const Instruction load = before(count);
      return load.kind == Kind::load && load.to == kPltTarget && load.base == kPltSlot;
    };
    // An entry may authenticate its target before it jumps.
    return stop == RunStop::at_register_jump && before(1).base == kPltTarget && (loads_target(3) || loads_target(4));
  }

  Address pc() const { return pc_; }
  Address sp() const { return registers_[kSp]; }
  Address fp() const { return get(kFp).value_or(0); }
  Value get(unsigned r) const {
    if (r == Instruction::kZero) return 0;
    return r < kRegisters && (known_ >> r & 1) != 0 ? Value(registers_[r]) : Value();
  }
  Value load(Value address) const { return stack_.load(address); }
  bool has_stored(Address address) const { return stack_.has_stored(address); }
  // Of the jump, the return or the direct call at which it has stopped.
  Value jump_target() const { return jump_target_; }

  std::optional<Frame> caller_at(Value return_address) const { return frame_of(return_address, sp(), get(kFp)); }
  // The caller if the code returned now, by the link register.
  std::optional<Frame> caller_at_exit() const { return caller_at(get(kLr)); }
  std::optional<Frame> caller_of_frame_ending_at(Address end) const {
    return frame_of(load(end - kWord), end, load(end - 2 * kWord));
  }

 private:
  using Kind = Instruction::Kind;

  static constexpr uint8_t kPltSlot = 16;
  static constexpr uint8_t kPltTarget = 17;

  Instruction before(Address count) const { return instruction_at(memory_, pc_ - count * kInstructionSize); }

  // Compiled code may hold anything in x29, so an unknown one does not stop the walk.
  static std::optional<Frame> frame_of(Value return_address, Address sp, Value fp) {
    return return_address ? std::optional(calling_frame(*return_address, sp, fp.value_or(0))) : std::nullopt;
  }

  static bool takes_sp_from_fp(const Instruction& instruction) {
    return instruction.kind == Kind::add && instruction.to == kSp && instruction.base == kFp;
  }

  // An unknown value leaves sp as it is: the likeliest one is the saved copy of itself.
  void set(unsigned r, Value value) {
    if (r >= kRegisters) return;
    if (value) registers_[r] = *value;
    if (value || r != kSp) known_ = (known_ & ~(1U << r)) | (value ? 1U << r : 0);
  }

  bool take_other_branch() {
    const std::optional<BranchGuess::Place> other = branches_.take_other_branch();
    if (!other) return false;
    pc_ = other->pc;
    registers_[kSp] = other->sp;
    return true;
  }

  std::optional<RunStop> jump(Address target) {
    if (!code_.contains(target)) return RunStop::at_jump_out;
    if (target >= pc_ || !branches_.is_loop(target) || !take_other_branch()) pc_ = target;
    return std::nullopt;
  }

  bool holds_label_and_index(uint8_t r) const {
    constexpr Address kFurthestBack = 6;
    bool has_index = false;
    for (Address count = 2; count <= kFurthestBack; ++count) {
      const Instruction earlier = before(count);
      if (earlier.to != r) continue;
      if (earlier.kind != Kind::add && earlier.kind != Kind::subtract) return earlier.kind == Kind::label && has_index;
      has_index |= earlier.operand != Instruction::kZero;
      r = earlier.base;
    }
    return false;
  }

  std::optional<RunStop> leave_by(const Instruction& instruction) {
    jump_target_ = get(instruction.base);
    if (instruction.kind == Kind::ret) {
      set(kLr, jump_target_);
      return RunStop::at_return;
    }
    // A jump that is too far for one instruction builds its target in a register just before.
    const Instruction last = before(2);
    const bool is_direct = last.to == instruction.base &&
                           (last.kind == Kind::insert || (last.kind == Kind::add && before(3).kind == Kind::page));
    if (is_direct) return jump(jump_target_.value_or(0));
    // A jump to a label plus an index goes into a table of code that follows it, and any entry of that will do.
    if (holds_label_and_index(instruction.base)) return std::nullopt;
    // The linkage table's first entry has pushed two words for the dynamic linker, which pops them.
    if (const Instruction push = before(5);
        instruction.base == kPltTarget && push.kind == Kind::store && push.to == kPltSlot && push.second == kLr) {
      registers_[kSp] -= push.step;
    }
    return RunStop::at_register_jump;
  }

  // Most other addresses are not followed: their base may be stale, and a fault is slow.
  Value stack_address_of(const Instruction& instruction) const {
    constexpr Address kReach = 1 << 16;
    const Value base = instruction.base == kSp || instruction.base == kFp ? get(instruction.base) : Value();
    if (!base || !instruction.moves_words || *base - sp() + kReach >= 2 * kReach) return std::nullopt;
    return *base + instruction.immediate;
  }

  std::optional<RunStop> access(const Instruction& instruction) {
    const Value address = stack_address_of(instruction);
    const Value base = get(instruction.base);
    const Value index = get(instruction.operand);
    const std::array moved{instruction.to, instruction.second};
    for (size_t i = 0; i < moved.size() && moved[i] != Instruction::kNone; ++i) {
      const Value place = address ? Value(*address + i * kWord) : Value();
      const Address offset = instruction.immediate + i * kWord;
      const bool is_field = instruction.base == fields_base_ && base && offset / kWord < unchanged_fields_.size() &&
                            unchanged_fields_[offset / kWord];
      if (instruction.kind == Kind::load) {
        set(moved[i], is_field && instruction.moves_words ? read_word(memory_, *base + offset) : load(place));
      } else if (is_field) {
        unchanged_fields_[offset / kWord] = false;
      } else if (place) {
        stack_.store(*place, get(moved[i]));
      }
    }
    if (instruction.step != 0 || instruction.operand != Instruction::kZero) {
      set(instruction.base, base && index ? Value(*base + *index + instruction.step) : Value());
    }
    // Registers are saved by the dozen, and a run that stopped amid them would not see sp restored.
    if (instruction.base == kSp && (instruction.second != Instruction::kNone || !instruction.moves_words) &&
        free_steps_++ < kMostFreeSteps) {
      ++budget_;
    }
    const bool restores_record = instruction.kind == Kind::load && instruction.to == kFp && instruction.second == kLr;
    return restores_record ? std::optional(RunStop::after_leave) : std::nullopt;
  }

  std::optional<RunStop> calculate(const Instruction& instruction) {
    const Value base = get(instruction.kind == Kind::insert ? instruction.to : instruction.base);
    const Value operand = get(instruction.operand);
    const auto immediate = static_cast<Address>(instruction.immediate);
    Value result;
    if (base && operand) {
      if (instruction.kind == Kind::add) result = *base + (*operand << instruction.shift) + immediate;
      if (instruction.kind == Kind::subtract) result = *base - (*operand << instruction.shift);
      if (instruction.kind == Kind::mask) result = *base & immediate;
      if (instruction.kind == Kind::page) result = ((pc_ - kInstructionSize) & ~Address{0xfff}) + immediate;
      if (instruction.kind == Kind::insert) {
        result = (*base & ~(Address{0xffff} << instruction.shift)) | immediate << instruction.shift;
      }
    }
    set(instruction.to, result);
    set(instruction.second, std::nullopt);
    const bool enters = instruction.to == kFp && instruction.base == kSp;
    return enters ? std::optional(RunStop::after_enter) : std::nullopt;
  }

  static constexpr int kMostFreeSteps = 256;

  const M& memory_;
  AddressRange code_;
  Address pc_;
  int budget_;
  int free_steps_ = 0;
  std::array<Address, kRegisters> registers_{};
  uint32_t known_ = 0;
  uint8_t fields_base_ = Instruction::kNone;
  std::bitset<512> unchanged_fields_;  // by word
  PaperStack<M, 56> stack_;
  BranchGuess branches_;
  Value jump_target_;
};

}  // namespace hotseam::unwind
