// Go's code has no .eh_frame, but keeps frame pointers in every function that calls another.
#pragma once

#include "unwind/x86_64/run_ahead.hpp"

namespace hotseam::unwind {

template <Memory M>
class GoStep {
 public:
  GoStep(const M& memory, const Frame& frame, AddressRange code) : memory_(memory), frame_(frame), code_(code) {}

  // A goroutine's first function returns to the second byte of runtime.goexit, and has no frame further out.
  bool is_first_of_goroutine() const { return is_goexit(frame_.pc); }

  // It may be on another stack, at any address.
  [[gnu::noinline]] std::optional<Frame> caller() const {
    const std::optional<Frame> found = frame_.pc.is_return_address() ? by_frame_pointer() : of_interrupted();
    return found && (follows_call(memory_, found->pc.value()) || is_goexit(found->pc)) ? found : std::nullopt;
  }

 private:
  bool is_goexit(CodeAddress pc) const {
    constexpr uint16_t kNopThenCall = 0xe890;
    return pc.is_return_address() && code_.contains(pc.value()) && Reads(memory_).u16(pc.value() - 1) == kNopThenCall;
  }

  std::optional<Frame> by_frame_pointer() const { return caller_of_frame_ending_at(memory_, frame_.fp + 2 * kWord); }

  // The function may have no frame, or not yet, or no longer. By its next call it has one.
  std::optional<Frame> of_interrupted() const {
    constexpr int kBudget = 400;
    RunAhead run(memory_, frame_, code_, kBudget);
    RunStop stop = run.run();
    while (stop == RunStop::after_enter || stop == RunStop::after_leave) stop = run.run();
    if (stop == RunStop::at_return) return run.caller_at_exit();
    if (stop == RunStop::after_call) return run.caller_of_frame_ending_at(run.get(rbp).value_or(0) + 2 * kWord);
    const std::optional<Frame> on_top = caller_before_first_instruction(memory_, frame_);
    return on_top && code_.contains(on_top->pc.value()) && follows_call(memory_, on_top->pc.value())
               ? on_top
               : by_frame_pointer();
  }

  const M& memory_;
  const Frame& frame_;
  AddressRange code_;
};

}  // namespace hotseam::unwind
