// Of a thread that is blocked, the kernel tells the pc and sp but not rbp, which frames further out may need.
#pragma once

#include "unwind/common/kernel_visit.hpp"
#include "unwind/x86_64/run_ahead.hpp"
#include "unwind/x86_64/unwind_rule.hpp"

namespace hotseam::unwind {

// For a function that keeps a frame pointer: what its prologue takes off sp after setting it.
template <Memory M>
std::optional<Address> room_below_frame_pointer(const M& memory, Address function, Address pc) {
  constexpr int kLongestPrologue = 48;
  std::optional<Address> room;
  for (int i = 0; i < kLongestPrologue && function < pc; ++i) {
    const Instruction next = instruction_at(memory, function);
    const bool on_registers = next.wide && !next.rm_is_memory;
    const bool is_call = next.opcode == 0xe8 || (next.opcode == 0xff && next.group() == 2);
    if (next.length == 0 || is_call) break;
    function += next.length;
    if (!room) {
      if (on_registers && next.opcode == 0x89 && next.rm == rbp && next.reg == rsp) room = 0;
    } else if ((next.opcode & ~7) == 0x50 || next.opcode == 0x68 || next.opcode == 0x6a) {
      *room += kWord;
    } else if (on_registers && next.rm == rsp && (next.opcode == 0x81 || next.opcode == 0x83)) {
      // The reg field is 5 for sub and 0 for add, which gcc uses to take off 128.
      const int64_t taken = next.group() == 5 ? next.immediate : next.group() == 0 ? -next.immediate : 0;
      if (taken <= 0) break;
      *room += taken;
    }
  }
  return room;
}

// The value of rbp in `frame`, whose own is 0. It stays 0 if a frame has saved it before any needs it, and if it cannot
// be told. `outside_modules` serves if the first to need it is generated code.
template <Memory M, class Stepper>
Address recover_frame_pointer(const M& memory, Stepper& stepper, Frame frame, Address outside_modules) {
  constexpr int kMostFrames = 64;
  for (int i = 0; i < kMostFrames && frame.fp == 0; ++i) {
    const Address pc = frame.pc.instruction();
    const auto* module = stepper.modules().find(pc);
    if (module == nullptr) return outside_modules;
    const Address eh_frame_hdr = module->image.eh_frame_hdr;
    const Step step = stepper.step(frame);
    if (step.caller) {
      frame = *step.caller;
      continue;
    }
    const std::optional<FrameInfo> info =
        step.end == WalkEnd::whole ? std::nullopt : find_frame_info(memory, eh_frame_hdr, pc);
    const std::optional<Address> room = info ? room_below_frame_pointer(memory, info->code.start, pc) : std::nullopt;
    // A frame that has grown since, by alloca or by arguments, has no return address there.
    return room && follows_call(memory, read_word(memory, frame.sp + *room + kWord).value_or(0)) ? frame.sp + *room : 0;
  }
  return 0;
}

// The innermost frame of a blocked thread. `java_fp` is that of its last Java frame, or 0. The frame may point to
// `room`.
template <Memory M, class Stepper>
Frame blocked_frame(const M& memory, Stepper& stepper, const KernelVisit& visit, Address java_fp,
                    ucontext_t& /*room*/) {
  // A system call may be the last instruction of its function.
  Frame frame{visit.is_system_call ? CodeAddress::returning_to(visit.pc) : CodeAddress::interrupted_at(visit.pc),
              visit.sp};
  frame.fp = recover_frame_pointer(memory, stepper, frame, java_fp);
  return frame;
}

}  // namespace hotseam::unwind
