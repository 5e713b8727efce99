// Decodes enough of an instruction to know where it goes, and what it does to the stack and to the integer registers.
#pragma once

#include <array>

#include "base/call_instructions.hpp"
#include "unwind/aarch64/registers.hpp"

namespace hotseam::unwind {

constexpr Address kInstructionSize = 4;

struct Instruction {
  // Register 31 is sp in some instructions and zero in others. Here zero is kZero.
  static constexpr uint8_t kZero = 32;
  static constexpr uint8_t kNone = 33;

  enum class Kind : uint8_t {
    dead_end,  // it traps, or is not known
    other,     // it leaves something unknown in `to` and `second`, where those are given
    jump,      // these three go to the pc + `immediate`
    conditional_jump,
    call,
    register_jump,  // these three go to `base`
    register_call,
    ret,
    add,       // `to` = `base` + (`operand` << `shift`) + `immediate`
    subtract,  // `to` = `base` - (`operand` << `shift`)
    mask,      // `to` = `base` & `immediate`
    insert,    // 16 bits of `to` at `shift` become `immediate`
    page,      // `to` = the pc's 4 KB page + `immediate`
    label,     // `to` = an address near the pc, which is left unknown
    load,      // `to`, and `second` from the next word, from `base` + `immediate`
    store,     // the same, the other way
  };

  Kind kind = Kind::dead_end;
  uint8_t to = kNone;
  uint8_t second = kNone;
  uint8_t base = kZero;
  uint8_t operand = kZero;
  uint8_t shift = 0;
  // For a load or a store. Afterwards `base` has grown by `step`, and by `operand`.
  bool moves_words = false;  // whole integer registers, at an address that is known from `base`
  int32_t step = 0;
  int64_t immediate = 0;
};

Instruction decode_instruction(uint32_t bits);

template <Memory M>
Instruction instruction_at(const M& memory, Address pc) {
  return decode_instruction(pc % kInstructionSize == 0 ? Reads(memory).u32(pc) : 0);
}

// Whether the eight bytes end with a call instruction.
constexpr bool ends_with_call(uint64_t bytes) {
  return ends_with_aarch64_call(bytes);
}

template <Memory M>
bool follows_call(const M& memory, Address return_address) {
  return return_address % kInstructionSize == 0 &&
         ends_with_call(uint64_t{Reads(memory).u32(return_address - kInstructionSize)} << 32);
}

constexpr uint32_t kSystemCallInstruction = 0xd400'0001;

// ldr x16, .+8; br x16, which the target's address follows.
constexpr std::array<uint8_t, 8> kTrampoline{0x50, 0, 0, 0x58, 0, 0x02, 0x1f, 0xd6};

// Whether a signal handler returns there: mov x8, #SYS_rt_sigreturn; svc #0.
template <Memory M>
bool is_signal_return(const M& memory, Address pc) {
  Reads in(memory);
  return in.u32(pc) == 0xd280'1168 && in.u32(pc + kInstructionSize) == kSystemCallInstruction;
}

}  // namespace hotseam::unwind
