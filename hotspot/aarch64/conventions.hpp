// Where HotSpot's generated code keeps things on this processor.
#pragma once

#include "hotspot/layout/vm_layout.hpp"
#include "unwind/arch.hpp"

namespace hotseam::hotspot {

// From the frame pointer of the call stub.
constexpr Offset kCallWrapperSlot = -64;

constexpr uint8_t kReceiverRegister = 1;
constexpr uint8_t kExceptionPcRegister = 3;
constexpr uint8_t kMethodRegister = 12;
constexpr uint8_t kBcpRegister = 22;
constexpr uint8_t kThreadRegister = 28;

inline void set_conventions(int jdk_version, VmLayout::Interpreter& interpreter) {
  // JDK 8 does not keep the class in the frame, nor a word beside it.
  interpreter.bcp_slot = jdk_version == 8 ? -56 : -72;
  interpreter.caller_sp_register = jdk_version < 20 ? 13 : 19;
  // A frame has room for all its operands below it, and a callee's frame begins right after those in use.
  interpreter.most_overlap = 1 << 20;
}

// The place in a JavaThread from which the return barrier loads sp, if that begins at `pc`.
template <Memory M>
std::optional<Offset> continuation_entry_loaded_at(const M& memory, Address pc) {
  using Kind = unwind::Instruction::Kind;
  const unwind::Instruction load = unwind::instruction_at(memory, pc);
  const unwind::Instruction move = unwind::instruction_at(memory, pc + unwind::kInstructionSize);
  const bool is_it = load.kind == Kind::load && load.base == kThreadRegister && move.kind == Kind::add &&
                     move.to == unwind::kSp && move.base == load.to;
  return is_it ? std::optional(static_cast<Offset>(load.immediate)) : std::nullopt;
}

}  // namespace hotseam::hotspot
