// Where HotSpot's generated code keeps things on this processor.
#pragma once

#include "hotspot/layout/vm_layout.hpp"
#include "unwind/arch.hpp"

namespace hotseam::hotspot {

// From the frame pointer of the call stub.
constexpr Offset kCallWrapperSlot = -48;

constexpr unwind::Register kReceiverRegister = unwind::rsi;

inline void set_conventions(int jdk_version, VmLayout::Interpreter& interpreter) {
  // JDK 8 does not keep the class in the frame.
  interpreter.bcp_slot = jdk_version == 8 ? -56 : -64;
}

// The place in a JavaThread from which the return barrier loads sp, if that begins at `pc`.
template <Memory M>
std::optional<Offset> continuation_entry_loaded_at(const M& memory, Address pc) {
  constexpr uint32_t kLoadStackPointer = 0xa78b49;  // mov OFFSET(%r15), %rsp
  Reads in(memory);
  return (in.u32(pc) & 0xffffff) == kLoadStackPointer ? std::optional(in.i32(pc + 3)) : std::nullopt;
}

}  // namespace hotseam::hotspot
