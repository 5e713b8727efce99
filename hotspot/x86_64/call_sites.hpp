// How the JIT's code calls on this processor.
#pragma once

#include "hotspot/layout/vm_layout.hpp"

namespace hotseam::hotspot {

// An instruction may begin at any multiple of this.
constexpr Address kInstructionAlignment = 1;

// Whether the call that returns there goes by the receiver's class. Only such a call loads its inline cache first.
template <Memory M>
bool is_dispatching_call(Reads<M>& in, Address return_address) {
  constexpr uint16_t kLoadRax = 0xb848;
  return in.u8(return_address - 5) == 0xe8 && in.u16(return_address - 15) == kLoadRax;
}

// Where a call or a jump at `pc` would lead, or 0.
template <Memory M>
Address branch_target_at(Reads<M>& in, Address pc) {
  constexpr uint16_t kLoadR10 = 0xba49;
  const uint32_t bytes = in.u32(pc);
  if ((bytes & 0xfe) == 0xe8) return pc + 5 + in.i32(pc + 1);
  if ((bytes & 0xf0ff) == 0x800f) return pc + 6 + in.i32(pc + 2);
  const bool is_by_r10 = (bytes & 0xffffff) == 0xd2ff41 || (bytes & 0xffffff) == 0xe2ff41;
  return is_by_r10 && in.u16(pc - 10) == kLoadR10 ? in.word(pc - 8) : 0;
}

// A call that is too far for one instruction has no stub of its own here.
template <Memory M>
Address through_trampoline(Reads<M>& /*in*/, Address target) {
  return target;
}

// The request that an instruction at `pc` would load for an uncommon trap, or 0.
template <Memory M>
int32_t trap_request_at(Reads<M>& in, Address pc) {
  constexpr uint8_t kLoadEsi = 0xbe;
  return in.u8(pc) == kLoadEsi && in.i32(pc + 1) >> 8 == -1 ? in.i32(pc + 1) : 0;
}

}  // namespace hotseam::hotspot
