// Finds the caller of code that has no unwind information, by following its instructions on paper to where it leaves.
// Only moves, pushes, pops and stack arithmetic are modelled, and branches are guessed, so check what it finds.
#pragma once

#include <algorithm>
#include <array>

#include "unwind/common/paper_stack.hpp"
#include "unwind/x86_64/instruction.hpp"

namespace hotseam::unwind {

template <Memory M>
class RunAhead {
 public:
  using Value = std::optional<Address>;

  RunAhead(const M& memory, const Frame& frame, AddressRange code, int budget)
      : memory_(memory), code_(code), pc_(frame.pc.value()), budget_(budget), stack_(memory, frame.sp - kRedZone) {
    for (uint8_t r = 0; r < kRegisters; ++r) set(r, register_of(memory, frame, static_cast<Register>(r)));
  }

  // One instruction.
  std::optional<RunStop> step() {
    const Instruction instruction = budget_-- > 0 ? instruction_at(memory_, pc_) : Instruction{};
    if (instruction.length == 0) return RunStop::out_of_budget;
    pc_ += instruction.length;
    // Vector registers are saved by the dozen, and a run that stopped amid them would not see sp restored.
    if (instruction.opcode >= Instruction::kTwoByte && instruction.rm_is_memory && instruction.rm == rsp) ++budget_;
    const std::optional<RunStop> stop = branch(instruction);
    return stop ? stop : execute(instruction);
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

  // After a stop: whether the code was an entry of the procedure linkage table, which began at `start`.
  bool has_left_plt_entry(RunStop stop, Address start) const {
    return stop == RunStop::at_table_jump && pc_ - start <= 16;
  }

  Address pc() const { return pc_; }
  Address sp() const { return registers_[rsp]; }
  Value get(unsigned r) const { return r < kRegisters && (known_ >> r & 1) != 0 ? Value(registers_[r]) : Value(); }
  // Of the jump or the direct call at which it has stopped.
  Value jump_target() const { return jump_target_; }

  // The caller if `return_address` has already been taken off the stack.
  std::optional<Frame> caller_at(Value return_address) const { return frame_of(return_address, sp(), get(rbp)); }
  std::optional<Frame> caller_just_popped() const { return caller_at(load(sp() - kWord)); }
  // The caller if the code returned now, by the address on top of the stack.
  std::optional<Frame> caller_at_exit() const { return frame_of(load(sp()), sp() + kWord, get(rbp)); }
  std::optional<Frame> caller_of_frame_ending_at(Address end) const {
    return frame_of(load(end - kWord), end, load(end - 2 * kWord));
  }

 private:
  // Compiled code may hold anything in rbp, so an unknown one does not stop the walk.
  static std::optional<Frame> frame_of(Value return_address, Address sp, Value fp) {
    return return_address ? std::optional(calling_frame(*return_address, sp, fp.value_or(0))) : std::nullopt;
  }

  // An unknown value leaves rsp as it is: the likeliest one is the saved copy of itself.
  void set(unsigned r, Value value) {
    if (value) registers_[r] = *value;
    if (value || r != rsp) known_ = (known_ & ~(1U << r)) | (value ? 1U << r : 0);
  }

  Value load(Value address) const { return stack_.load(address); }

  void push(Value value) {
    registers_[rsp] -= kWord;
    stack_.store(sp(), value);
  }

  Value pop() {
    registers_[rsp] += kWord;
    return load(sp() - kWord);
  }

  Value address_of(const Instruction& instruction) const {
    const Value base = get(instruction.rm);
    return base ? Value(*base + instruction.displacement) : Value();
  }

  // Most other addresses are not followed: their base may be stale, and a fault is slow.
  Value stack_address_of(const Instruction& instruction) const {
    constexpr Address kReach = 1 << 16;
    const Value address = instruction.rm == rsp || instruction.rm == rbp ? address_of(instruction) : Value();
    return address && *address - sp() + kReach < 2 * kReach ? address : Value();
  }

  Value operand(const Instruction& instruction) const {
    if (!instruction.rm_is_memory) return get(instruction.rm);
    // HotSpot keeps the thread in r15, and its safepoint stub fetches its return address from there.
    const Value in_thread = instruction.rm == r15 ? address_of(instruction) : Value();
    return in_thread ? read_word(memory_, *in_thread) : load(stack_address_of(instruction));
  }

  bool take_other_branch() {
    const std::optional<BranchGuess::Place> other = branches_.take_other_branch();
    if (!other) return false;
    pc_ = other->pc;
    registers_[rsp] = other->sp;
    return true;
  }

  std::optional<RunStop> branch(const Instruction& instruction) {
    constexpr uint16_t kTwoByte = Instruction::kTwoByte;
    const uint16_t opcode = instruction.opcode;
    const Address target = pc_ + instruction.immediate;
    if ((opcode & ~0xf) == 0x70 || (opcode & ~0xf) == kTwoByte + 0x80) {
      if (target > pc_ && code_.contains(target)) branches_.pass_forward_branch({target, sp()});
    } else if (opcode == 0xe9 || opcode == 0xeb) {
      if (!code_.contains(target)) return RunStop::at_jump_out;
      if (target >= pc_ || !branches_.is_loop(target) || !take_other_branch()) pc_ = target;
    } else if (opcode == 0xf4 || opcode == 0xcc || opcode == kTwoByte + 0x0b) {  // hlt, int3, ud2
      if (!take_other_branch()) return RunStop::out_of_budget;
    } else if (opcode == 0xc3) {
      return RunStop::at_return;
    } else if (opcode == 0xe8 || (opcode == 0xff && instruction.group() == 2)) {
      jump_target_ = opcode == 0xe8 ? Value(target) : Value();
      for (const Register r : {rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11}) set(r, std::nullopt);
      return RunStop::after_call;
    } else if (opcode == 0xff && instruction.group() == 4) {
      if (instruction.rm_is_memory) return RunStop::at_table_jump;
      jump_target_ = get(instruction.rm);
      return RunStop::at_register_jump;
    }
    return std::nullopt;
  }

  std::optional<RunStop> execute(const Instruction& instruction) {
    const uint16_t opcode = instruction.opcode;
    if ((opcode & ~7) == 0x50 || (opcode == 0xff && instruction.group() == 6)) {
      push(operand(instruction));
    } else if (opcode == 0x68 || opcode == 0x6a || opcode == 0x9c) {  // an immediate, or the flags
      push(std::nullopt);
    } else if ((opcode & ~7) == 0x58) {
      set(instruction.rm, pop());
    } else if (opcode == 0x8f || opcode == 0x9d) {  // into memory, or the flags
      pop();
    } else if (opcode == 0xc9) {
      set(rsp, get(rbp));
      set(rbp, pop());
      return RunStop::after_leave;
    } else if (opcode == 0x89 || opcode == 0x8b || opcode == 0x8d) {
      return move(instruction);
    } else if ((opcode == 0x81 || opcode == 0x83) && !instruction.rm_is_memory) {
      calculate(instruction);
    } else if ((opcode & ~7) == 0xb8 || (opcode == 0xc7 && !instruction.rm_is_memory)) {
      set(instruction.rm, std::nullopt);
    } else if (opcode < 0x38 && (opcode & 7) < 4) {  // arithmetic on two operands, short of cmp
      if ((opcode & 2) != 0) set(instruction.reg, std::nullopt);
      if ((opcode & 2) == 0 && !instruction.rm_is_memory) set(instruction.rm, std::nullopt);
    }
    return std::nullopt;
  }

  std::optional<RunStop> move(const Instruction& instruction) {
    const bool to_rm = instruction.opcode == 0x89;
    Value value = to_rm                        ? get(instruction.reg)
                  : instruction.opcode == 0x8d ? address_of(instruction)
                                               : operand(instruction);
    if (!instruction.wide) value.reset();
    if (to_rm && instruction.rm_is_memory) {
      const Value address = stack_address_of(instruction);
      if (address && instruction.wide) stack_.store(*address, value);
      return std::nullopt;
    }
    const unsigned to = to_rm ? uint8_t{instruction.rm} : instruction.reg;
    const unsigned from = to_rm ? instruction.reg : uint8_t{instruction.rm};
    set(to, value);
    return to == rbp && from == rsp && !instruction.rm_is_memory ? std::optional(RunStop::after_enter) : std::nullopt;
  }

  void calculate(const Instruction& instruction) {
    enum { kAdd = 0, kAnd = 4, kSubtract = 5, kCompare = 7 };
    const int operation = instruction.group();
    if (operation == kCompare) return;
    const bool is_known = instruction.wide && get(instruction.rm).has_value();
    const Address old = is_known ? get(instruction.rm).value_or(0) : 0;
    const auto immediate = static_cast<Address>(instruction.immediate);
    Value result;
    if (is_known && operation == kAdd) result = old + immediate;
    if (is_known && operation == kAnd) result = old & immediate;
    if (is_known && operation == kSubtract) result = old - immediate;
    set(instruction.rm, result);
  }

  const M& memory_;
  AddressRange code_;
  Address pc_;
  int budget_;
  std::array<Address, kRegisters> registers_{};
  unsigned known_ = 0;
  PaperStack<M, 40> stack_;
  BranchGuess branches_;
  Value jump_target_;
};

}  // namespace hotseam::unwind
