// How the JIT's code calls on this processor.
#pragma once

#include "hotspot/layout/vm_layout.hpp"

namespace hotseam::hotspot {

// An instruction may begin at any multiple of this.
constexpr Address kInstructionAlignment = 4;

// The constant that the instructions before `pc` put in a register, by adrp and add or by movz and two movk, or 0.
template <Memory M>
Address constant_before(Reads<M>& in, Address pc, uint32_t reg) {
  constexpr uint32_t kWithoutImmediate = 0xffe0'001f;
  const std::array words{in.u32(pc - 12), in.u32(pc - 8), in.u32(pc - 4)};
  const auto half = [&](size_t i) { return Address{words[i] >> 5 & 0xffff} << 16 * i; };
  if ((words[0] & kWithoutImmediate) == (0xd280'0000 | reg) && (words[1] & kWithoutImmediate) == (0xf2a0'0000 | reg) &&
      (words[2] & kWithoutImmediate) == (0xf2c0'0000 | reg)) {
    return half(0) | half(1) | half(2);
  }
  const bool adds_to_page =
      (words[1] & 0x9f00'001f) == (0x9000'0000 | reg) && (words[2] & 0xffc0'03ff) == (0x9100'0000 | reg << 5 | reg);
  const int64_t pages = static_cast<int32_t>(words[1] << 8) >> 13 << 2 | (words[1] >> 29 & 3);
  return adds_to_page ? ((pc - 8) & ~Address{0xfff}) + (pages << 12) + (words[2] >> 10 & 0xfff) : 0;
}

// Whether the call that returns there goes by the receiver's class. Only such a call loads its inline cache first.
template <Memory M>
bool is_dispatching_call(Reads<M>& in, Address return_address) {
  constexpr uint32_t kInlineCacheRegister = 9;
  return in.u32(return_address - 4) >> 26 == 0x25 && constant_before(in, return_address - 4, kInlineCacheRegister) != 0;
}

// Where a call or a jump at `pc` would lead, or 0.
template <Memory M>
Address branch_target_at(Reads<M>& in, Address pc) {
  const uint32_t word = in.u32(pc);
  if ((word >> 26 & 0x1f) == 0x05) return pc + (static_cast<int32_t>(word << 6) >> 4);
  const bool is_by_register = (word & 0xffdf'fc1f) == 0xd61f'0000;
  return is_by_register ? constant_before(in, pc, word >> 5 & 31) : 0;
}

// A call that is too far for one instruction goes to a stub that loads the address after it, and jumps there.
template <Memory M>
Address through_trampoline(Reads<M>& in, Address target) {
  return in.word(target) == 0xd61f'0100'5800'0048 ? in.word(target + kWord) : target;
}

// The request that an instruction at `pc` would load for an uncommon trap, or 0.
template <Memory M>
int32_t trap_request_at(Reads<M>& in, Address pc) {
  constexpr uint32_t kLoadInvertedW1 = 0x1280'0001;
  const uint32_t word = in.u32(pc);
  return (word & 0xffff'e01f) == kLoadInvertedW1 ? ~static_cast<int32_t>(word >> 5 & 0xff) : 0;
}

}  // namespace hotseam::hotspot
