// Steps over the JVM's other generated code: runtime stubs, adapters, dispatch stubs and intrinsics.
#pragma once

#include "hotspot/aarch64/conventions.hpp"
#include "hotspot/frames/java_context.hpp"

namespace hotseam::hotspot {

template <Memory M>
class StubStep {
 public:
  StubStep(const JavaContext<M>& java, const Frame& frame, const CodeInfo& info)
      : java_(java), frame_(frame), info_(info) {}

  Step step() const {
    std::optional<Frame> caller;
    if (frame_.pc.is_return_address()) caller = by_frame_size();
    if (!caller) caller = by_running_ahead(kBudget);
    if (!caller) caller = by_frame_size();
    if (!caller) caller = by_running_ahead(kBudgetForUnrolledCode);
    if (!caller) caller = running_interpreted_frame();
    return Step::to(info_.site, caller, WalkEnd::bad_stub_frame);
  }

 private:
  static constexpr int kBudget = 300;
  static constexpr int kBudgetForUnrolledCode = 3000;

  std::optional<Frame> by_frame_size() const {
    if (info_.frame_words < 2) return std::nullopt;
    // Up to JDK 23, C2's stubs push the return address before they call the JVM.
    const bool has_pushed = unwind::read_word(java_.memory, frame_.sp + kWord) == frame_.pc.value();
    const Address sp = frame_.sp + (has_pushed ? 2 * kWord : 0);
    return if_caller(unwind::caller_of_frame_ending_at(java_.memory, sp + info_.frame_size()),
                     frame_.pc.is_return_address());
  }

  // C1 jumps to the stub that leaves a monitor, with a return address of its choice that follows no call. Such a one
  // is believed only where the stub is at a known point: in a call, or where it leaves.
  std::optional<Frame> if_caller(const std::optional<Frame>& guess, bool is_at_known_point) const {
    if (!guess || java_.if_any_caller(guess)) return guess;
    if (!is_at_known_point || info_.frame_words < 2) return std::nullopt;
    const std::optional<CodeInfo> info = java_.sites.describe(guess->pc);
    return info && info->is_nmethod && !info->in_prologue ? guess : std::nullopt;
  }

  [[gnu::noinline]] std::optional<Frame> by_running_ahead(int budget) const {
    RunAhead run(java_.memory, frame_, java_.code.range_of(info_.blob), budget);
    // No call leads to the stub for a safepoint in a loop. It fetches its return address from the thread.
    run.follow_fields_of(kThreadRegister);
    RunStop stop = run.run();
    for (; stop == RunStop::after_call || stop == RunStop::after_enter || stop == RunStop::after_leave;
         stop = run.run()) {
      // Its frame is complete at its first call, and what follows replaces the frames further out.
      if (stop == RunStop::after_call && info_.is_deopt_blob) return by_frame_size(run);
    }
    std::optional<Frame> caller;
    if (stop == RunStop::at_return) caller = if_caller(run.caller_at_exit(), true);
    if (stop == RunStop::at_register_jump || stop == RunStop::at_jump_out) caller = at_jump(run, stop);
    if (!caller && stop != RunStop::out_of_budget) caller = at_compiled_target(run);
    if (caller) return caller;

    // Long intrinsics keep a frame pointer. But in a stub that has none, x29 may be some far caller's.
    constexpr Address kLargestStubFrame = 4096;
    const Frame by_fp{frame_.pc, run.sp(), run.fp()};
    if (by_fp.fp - by_fp.sp > kLargestStubFrame || is_interpreted(by_fp)) return std::nullopt;
    return java_.if_any_caller(run.caller_of_frame_ending_at(by_fp.fp + slots::kFrameEnd));
  }

  // A stub's locals may still hold the method of a frame that was there before.
  bool is_interpreted(const Frame& frame) const {
    return java_.method_in(frame).valid() && java_.caller_of_interpreted(frame, java_.slot(frame, slots::kCallerSp));
  }

  std::optional<Frame> by_frame_size(const RunAhead<M>& run) const {
    if (info_.frame_words < 2) return std::nullopt;
    return if_caller(run.caller_of_frame_ending_at(run.sp() + info_.frame_size()), true);
  }

  std::optional<Frame> at_jump(const RunAhead<M>& run, RunStop stop) const {
    constexpr Address kLargestArguments = 4096;
    std::optional<Frame> caller = java_.if_java_caller(run.caller_at_exit());
    if (stop == RunStop::at_jump_out) {
      // C1's stubs jump to the one that forwards exceptions with their frame still in place.
      return caller ? caller : by_frame_size(run);
    }
    if (!info_.is_adapter) return caller ? caller : java_.if_java_caller(run.caller_at(run.get(kExceptionPcRegister)));
    // Adapters lower sp to make room for arguments, and pass the caller's own on in a register.
    const Address caller_sp = run.get(java_.layout.interpreter.caller_sp_register).value_or(0);
    if (caller && caller_sp - caller->sp < kLargestArguments) caller->sp = caller_sp;
    return caller;
  }

  // An exception's stubs go on at its handler.
  std::optional<Frame> at_compiled_target(const RunAhead<M>& run) const {
    const CodeAddress target = CodeAddress::interrupted_at(unwind::without_signature(run.jump_target().value_or(0)));
    const std::optional<CodeInfo> info = info_.is_adapter ? std::nullopt : java_.sites.describe(target);
    if (!info || !info->is_nmethod || info->in_prologue) return std::nullopt;
    return Frame{target, run.sp(), run.fp()};
  }

  // The stub that forwards an exception keeps its return address in a register, which its callee has saved somewhere.
  // But an interpreted frame that is not calling a Java method has no other Java frame inside it.
  std::optional<Frame> running_interpreted_frame() const {
    if (frame_.fp <= frame_.sp || java_.slot(frame_, slots::kSpAtCall) != 0) return std::nullopt;
    return java_.if_java_caller(unwind::calling_frame(java_.code.interpreter().start, frame_.sp, frame_.fp));
  }

  const JavaContext<M>& java_;
  const Frame& frame_;
  const CodeInfo& info_;
};

}  // namespace hotseam::hotspot
