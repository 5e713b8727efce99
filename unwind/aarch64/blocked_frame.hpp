// Of a thread that is blocked, the kernel tells the pc and sp but not x29 or x30. A function that makes a system call
// often has no frame, so its return address is in x30 alone. Both are worked out from the code.
#pragma once

#include "unwind/aarch64/run_ahead.hpp"
#include "unwind/aarch64/unwind_rule.hpp"
#include "unwind/common/kernel_visit.hpp"

namespace hotseam::unwind {

template <Memory M, class Stepper>
class BlockedFrame {
 public:
  BlockedFrame(const M& memory, Stepper& stepper, ucontext_t& room) : memory_(memory), stepper_(stepper), room_(room) {}

  Frame find(const KernelVisit& visit, Address java_fp) {
    // A system call may be the last instruction of its function.
    const Address pc = visit.is_system_call ? visit.pc - kInstructionSize : visit.pc;
    Frame frame{CodeAddress::interrupted_at(pc), visit.sp, 0, reinterpret_cast<Address>(&room_)};
    set_link(0);
    frame.fp = frame_pointer_in(frame, java_fp);
    const std::optional<Frame> caller = stepper_.step(frame).caller;
    if (caller && caller->pc.value() != 0) return frame;
    set_link(link_of_leaf(pc, caller ? caller->sp : frame.sp));
    frame.fp = frame_pointer_in(frame, java_fp);
    return frame;
  }

 private:
  using Kind = Instruction::Kind;

  // The compiler cannot see that a guarded load reads it.
  void set_link(Address value) {
    static_cast<volatile decltype(room_.uc_mcontext.pc)&>(room_.uc_mcontext.regs[kLr]) = value;
  }

  // Without call frame information, as in musl, the start alone is known.
  AddressRange function_at(Address pc) {
    const auto* module = stepper_.modules().find(pc);
    const auto info = module != nullptr ? find_frame_info(memory_, module->image.eh_frame_hdr, pc) : std::nullopt;
    return info ? info->code : AddressRange{};
  }

  // Where a direct call or jump leads, through the procedure linkage table. 0 for any other instruction.
  Address destination_of(Address at) const {
    constexpr uint32_t kLandingPad = 0xd503'245f;
    const Instruction branch = instruction_at(memory_, at);
    if (branch.kind != Kind::call && branch.kind != Kind::jump) return 0;
    const Address target = at + branch.immediate;
    const Address entry = target + (Reads(memory_).u32(target) == kLandingPad ? kInstructionSize : 0);
    const Instruction page = instruction_at(memory_, entry);
    const Instruction load = instruction_at(memory_, entry + kInstructionSize);
    if (page.kind != Kind::page || page.to != 16 || load.kind != Kind::load || load.to != 17) return target;
    return read_word(memory_, (entry & ~Address{0xfff}) + page.immediate + load.immediate).value_or(0);
  }

  // The leaf's caller has saved its own return address, near the bottom of its frame at `sp`. The call before that
  // address names the function, and in it is the call of the leaf. 0 if there is none that fits.
  Address link_of_leaf(Address pc, Address sp) {
    constexpr Address kFarthestRecord = 512;
    const AddressRange leaf = function_at(pc);
    for (Address slot = sp + kWord; slot < sp + kFarthestRecord; slot += kWord) {
      const Address outer = without_signature(read_word(memory_, slot).value_or(0));
      if (stepper_.modules().find(outer) == nullptr) continue;
      const Address function = destination_of(outer - kInstructionSize);
      if (function == 0) continue;
      if (const Address link = call_of(leaf.end != 0 ? leaf : around(pc), function, sp, outer)) return link;
    }
    return 0;
  }

  static AddressRange around(Address pc) {
    constexpr Address kLongestLeaf = 128;
    return {pc - kLongestLeaf, pc + kInstructionSize};
  }

  // The return address of a call from `function` to `leaf`, from which a frame at `sp` returns to `outer`.
  Address call_of(AddressRange leaf, Address function, Address sp, Address outer, int tail_calls = 2) {
    constexpr Address kUsualFunction = 1024;
    AddressRange code = function_at(function);
    if (code.end == 0) code = {function, function + kUsualFunction};
    for (Address at = code.start; at < code.end; at += kInstructionSize) {
      const Address destination = destination_of(at);
      if (destination == 0 || (code.contains(destination) && !leaf.contains(destination))) continue;
      if (instruction_at(memory_, at).kind == Kind::jump) {
        const Address link = tail_calls > 0 ? call_of(leaf, destination, sp, outer, tail_calls - 1) : 0;
        if (link != 0) return link;
      } else if (leaf.contains(destination) || jumps_into(leaf, destination)) {
        Frame frame = calling_frame(at + kInstructionSize, sp, 0);
        frame.fp = frame_pointer_in(frame, 0);
        const std::optional<Frame> caller = stepper_.step(frame).caller;
        if (caller && caller->pc.value() == outer) return frame.pc.value();
      }
    }
    return 0;
  }

  bool jumps_into(AddressRange leaf, Address function) const {
    constexpr Address kLongestWrapper = 16 * kInstructionSize;
    for (Address at = function; at < function + kLongestWrapper; at += kInstructionSize) {
      const Kind kind = instruction_at(memory_, at).kind;
      if (kind == Kind::jump) return leaf.contains(destination_of(at));
      if (kind == Kind::ret) break;
    }
    return false;
  }

  // The value of x29 in `frame`, whose own is 0. It stays 0 if a frame has saved it before any needs it, and if it
  // cannot be told. `outside_modules` serves if the first to need it is generated code.
  Address frame_pointer_in(Frame frame, Address outside_modules) {
    constexpr int kMostFrames = 64;
    frame.fp = 0;
    for (int i = 0; i < kMostFrames && frame.fp == 0 && frame.pc.value() != 0; ++i) {
      if (stepper_.modules().find(frame.pc.instruction()) == nullptr) return outside_modules;
      const Step step = stepper_.step(frame);
      if (!step.caller) return step.end == WalkEnd::whole ? 0 : frame_pointer_by_prologue(frame);
      frame = *step.caller;
    }
    return 0;
  }

  // The prologue is run on paper, to see how far above sp it leaves x29.
  Address frame_pointer_by_prologue(const Frame& frame) {
    constexpr int kLongestPrologue = 32;
    const AddressRange code = function_at(frame.pc.instruction());
    if (code.end == 0) return 0;
    RunAhead run(memory_, Frame{CodeAddress::interrupted_at(code.start), frame.sp}, code, kLongestPrologue);
    Address above_sp = 0;
    bool is_set = false;
    for (std::optional<RunStop> stop; run.pc() < frame.pc.value() && (!stop || stop == RunStop::after_enter);) {
      stop = run.step();
      is_set |= stop == RunStop::after_enter;
      if (is_set && stop != RunStop::after_leave) above_sp = std::max(above_sp, run.fp() - run.sp());
    }
    // A frame that has grown since, by alloca, has no return address there.
    const Address return_address = without_signature(read_word(memory_, frame.sp + above_sp + kWord).value_or(0));
    return is_set && follows_call(memory_, return_address) ? frame.sp + above_sp : 0;
  }

  const M& memory_;
  Stepper& stepper_;
  ucontext_t& room_;
};

// The innermost frame of a blocked thread. `java_fp` is that of its last Java frame, or 0. The frame points to `room`,
// which must be zeroed.
template <Memory M, class Stepper>
Frame blocked_frame(const M& memory, Stepper& stepper, const KernelVisit& visit, Address java_fp, ucontext_t& room) {
  return BlockedFrame(memory, stepper, room).find(visit, java_fp);
}

}  // namespace hotseam::unwind
