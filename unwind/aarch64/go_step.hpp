// Go's code has no .eh_frame, but keeps frame pointers in every function that has a frame. The record lies at the
// frame's bottom, with the saved frame pointer one word below sp.
#pragma once

#include "unwind/aarch64/run_ahead.hpp"

namespace hotseam::unwind {

template <Memory M>
class GoStep {
 public:
  GoStep(const M& memory, const Frame& frame, AddressRange code) : memory_(memory), frame_(frame), code_(code) {}

  // A goroutine's first function returns to the second instruction of runtime.goexit, and has no frame further out.
  bool is_first_of_goroutine() const { return is_goexit(frame_.pc); }

  // It may be on another stack, at any address.
  [[gnu::noinline]] std::optional<Frame> caller() const {
    if (const std::optional<Frame> in_c = caller_of_entry_from_c(frame_)) return in_c;
    const std::optional<Frame> found = frame_.pc.is_return_address() ? by_frame_pointer() : of_interrupted();
    return found && (follows_call(memory_, found->pc.value()) || is_goexit(found->pc)) ? found : std::nullopt;
  }

 private:
  bool is_goexit(CodeAddress pc) const {
    constexpr uint32_t kMoveX0ToItself = 0xaa00'03e0;
    return pc.is_return_address() && code_.contains(pc.value()) &&
           Reads(memory_).u32(pc.value() - kInstructionSize) == kMoveX0ToItself &&
           instruction_at(memory_, pc.value()).kind == Instruction::Kind::call;
  }

  // crosscall2, by which C calls Go, has no record. After its call it restores C's registers, from x19 to x29.
  std::optional<Frame> caller_of_entry_from_c(const Frame& frame) const {
    constexpr int kBudget = 32;
    constexpr uint8_t kFirstKept = 19;
    const Instruction next = instruction_at(memory_, frame.pc.value());
    if (!frame.pc.is_return_address() || next.kind != Instruction::Kind::load || next.to != kFirstKept) return {};
    RunAhead run(memory_, frame, code_, kBudget);
    const std::optional<Frame> caller = run.run_to_exit() == RunStop::at_return ? run.caller_at_exit() : std::nullopt;
    return caller && caller->fp == frame.fp && follows_call(memory_, caller->pc.value()) ? caller : std::nullopt;
  }

  std::optional<Frame> by_frame_pointer() const {
    constexpr Address kLargestCallbackFrame = 96;
    std::optional<Frame> caller = caller_of_frame_ending_at(memory_, frame_.fp + 2 * kWord);
    if (!caller) return caller;
    for (Address size = 2 * kWord; size <= kLargestCallbackFrame; size += 2 * kWord) {
      caller->sp = frame_.fp + kWord + size;
      if (caller_of_entry_from_c(*caller)) return caller;
    }
    // Any other caller's own record tells where its sp is.
    caller->sp = caller->fp + kWord;
    return caller;
  }

  // The function may have no frame, or not yet, or no longer. By its next call it has one.
  std::optional<Frame> of_interrupted() const {
    constexpr int kBudget = 400;
    RunAhead run(memory_, frame_, code_, kBudget);
    RunStop stop = run.run();
    while (stop == RunStop::after_enter || stop == RunStop::after_leave) stop = run.run();
    const std::optional<Frame> by_link = caller_before_first_instruction(memory_, frame_);
    // The word below sp cannot be read on paper, so a function that has a frame goes by the real frame pointer.
    const bool has_record = frame_.fp + kWord == frame_.sp;
    if (stop == RunStop::at_return)
      return run.sp() > frame_.sp && has_record ? by_frame_pointer() : run.caller_at_exit();
    if (stop == RunStop::after_call) return run.sp() == frame_.sp && has_record ? by_frame_pointer() : by_link;
    const bool has_saved_link = by_link && read_word(memory_, frame_.sp) == by_link->pc.value();
    return has_saved_link ? by_frame_pointer() : by_link;
  }

  const M& memory_;
  const Frame& frame_;
  AddressRange code_;
};

}  // namespace hotseam::unwind
