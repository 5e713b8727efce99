// How generated code calls the JVM and its own stubs.
#pragma once

#include <vector>

#include "hotspot/frames/call_patch.hpp"
#include "hotspot/layout/vm_layout.hpp"
#include "unwind/arch.hpp"

namespace hotseam::hotspot {

// The JVM flushes the instruction cache with a function that most builds link statically, so its writes to generated
// code cannot be watched, and the tests of what it has written are never made.
constexpr bool kHasFlushStub = false;

template <Memory M>
bool is_closed_entry(const M& /*memory*/, Address /*entry*/) {
  return false;
}

template <Memory M>
bool has_closed_call(const M& /*memory*/, AddressRange /*code*/) {
  return false;
}

inline bool may_show_closed_code(Address /*line*/) {
  return false;
}

// The address that the instructions before `pc` put in that register: movz and two movk, or adrp and add. Else 0.
template <Memory M>
Address address_built_before(const M& memory, Address pc, uint8_t target_register) {
  using Kind = unwind::Instruction::Kind;
  const auto before = [&](Address count) {
    const unwind::Instruction instruction = unwind::instruction_at(memory, pc - count * unwind::kInstructionSize);
    return instruction.to == target_register ? instruction : unwind::Instruction{};
  };
  const unwind::Instruction last = before(1);
  const unwind::Instruction middle = before(2);
  if (last.kind == Kind::add && middle.kind == Kind::page) {
    return ((pc - 2 * unwind::kInstructionSize) & ~Address{0xfff}) + middle.immediate + last.immediate;
  }
  const unwind::Instruction first = before(3);
  const bool is_whole = last.kind == Kind::insert && last.shift == 32 && middle.kind == Kind::insert &&
                        middle.shift == 16 && first.kind == Kind::add && first.base == unwind::Instruction::kZero;
  return is_whole ? last.immediate << 32 | middle.immediate << 16 | first.immediate : 0;
}

// The calls from `code` into `library`, in order.
template <Memory M>
std::vector<RuntimeCall> calls_into(const M& memory, AddressRange code, AddressRange library) {
  using Kind = unwind::Instruction::Kind;
  std::vector<RuntimeCall> calls;
  for (Address pc = code.start; pc < code.end; pc += unwind::kInstructionSize) {
    const unwind::Instruction call = unwind::instruction_at(memory, pc);
    const Address last = pc - unwind::kInstructionSize;
    if (call.kind != Kind::register_call || unwind::instruction_at(memory, last).kind != Kind::insert) continue;
    const Address target = address_built_before(memory, pc, call.base);
    if (library.contains(target)) calls.push_back({last, true, target});
  }
  return calls;
}

// What the direct call that returns to `pc` has called, or 0.
template <Memory M>
Address callee_before(const M& memory, Address pc) {
  using Kind = unwind::Instruction::Kind;
  const Address at = pc - unwind::kInstructionSize;
  const unwind::Instruction call = unwind::instruction_at(memory, at);
  if (call.kind == Kind::call) return at + call.immediate;
  return call.kind == Kind::register_call ? address_built_before(memory, at, call.base) : 0;
}

}  // namespace hotseam::hotspot
