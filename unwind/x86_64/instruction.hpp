// Decodes enough of an instruction to know its length and what it does to the stack.
#pragma once

#include <array>
#include <bit>

#include "base/call_instructions.hpp"
#include "unwind/x86_64/registers.hpp"

namespace hotseam::unwind {

struct Instruction {
  static constexpr uint16_t kTwoByte = 0x100;  // added to an opcode that follows 0f
  static constexpr uint16_t kOther = 0x200;    // three-byte and vector opcodes

  uint8_t length = 0;  // 0: not decoded
  uint16_t opcode = 0;
  bool wide = false;  // 64-bit operands
  uint8_t reg = 0;    // ModRM's reg field, which for some opcodes picks the operation
  // The other operand is the register rm, or memory at rm + displacement. kRegisters for any other form of address.
  Register rm = kRegisters;
  bool rm_is_memory = false;
  int32_t displacement = 0;
  int64_t immediate = 0;

  uint8_t group() const { return reg & 7; }
};

using InstructionBytes = std::array<uint8_t, 16>;
Instruction decode_instruction(const InstructionBytes& bytes);

template <Memory M>
Instruction instruction_at(const M& memory, Address pc) {
  // The second word may lie past the end of the code. Then only a short instruction counts.
  const std::optional<Address> first = read_word(memory, pc);
  const std::optional<Address> second = read_word(memory, pc + kWord);
  if (!first) return {};
  const Instruction decoded =
      decode_instruction(std::bit_cast<InstructionBytes>(std::array<Address, 2>{*first, second.value_or(0)}));
  return second || decoded.length <= kWord ? decoded : Instruction{};
}

// Whether the eight bytes end with a call instruction.
constexpr bool ends_with_call(uint64_t bytes) {
  return ends_with_x86_64_call(bytes);
}

template <Memory M>
bool follows_call(const M& memory, Address return_address) {
  return ends_with_call(read_word(memory, return_address - kWord).value_or(0));
}

// jmp *0(%rip), which the target's address follows.
constexpr std::array<uint8_t, 6> kTrampoline{0xff, 0x25, 0, 0, 0, 0};

// Whether a signal handler returns there: mov $SYS_rt_sigreturn, %rax; syscall.
template <Memory M>
bool is_signal_return(const M& memory, Address pc) {
  return read_word(memory, pc) == 0x0f00'0000'0fc0'c748 && Reads(memory).u8(pc + kWord) == 0x05;
}

}  // namespace hotseam::unwind
