// Steps over the JVM's other generated code: runtime stubs, adapters, dispatch stubs and intrinsics.
#pragma once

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
    return Step::to(info_.site, caller, WalkEnd::bad_stub_frame);
  }

 private:
  static constexpr int kBudget = 300;
  static constexpr int kBudgetForUnrolledCode = 3000;

  std::optional<Frame> by_frame_size() const {
    if (info_.frame_words < 2) return std::nullopt;
    return java_.if_any_caller(unwind::caller_of_frame_ending_at(java_.memory, frame_.sp + info_.frame_size()));
  }

  [[gnu::noinline]] std::optional<Frame> by_running_ahead(int budget) const {
    RunAhead run(java_.memory, frame_, java_.code.range_of(info_.blob), budget);
    const RunStop stop = run.run_to_exit();

    std::optional<Frame> caller;
    if (stop == RunStop::at_register_jump && !info_.is_adapter) {
      // A jump to an exception handler has popped the return address. rdx has it too, but may be loaded from a field
      // of the thread that still holds an earlier exception's.
      caller = java_.if_java_caller(run.caller_just_popped());
      if (!caller) caller = java_.if_java_caller(run.caller_at(run.get(unwind::rdx)));
      if (!caller) caller = java_.if_java_caller(run.caller_at(run.jump_target()));
    }
    if (!caller && stop != RunStop::out_of_budget) caller = java_.if_any_caller(leaving(run, stop));
    if (!caller && stop == RunStop::at_register_jump) caller = at_compiled_target(run);
    // C1's stubs jump to the one that forwards exceptions with their frame still in place.
    if (!caller && stop == RunStop::at_jump_out && info_.frame_words >= 2) {
      caller = java_.if_any_caller(run.caller_of_frame_ending_at(run.sp() + info_.frame_size()));
    }
    if (caller) return caller;

    // Long intrinsics keep a frame pointer. But in a stub that has none, rbp may be some far caller's.
    constexpr Address kLargestStubFrame = 4096;
    const Frame by_fp{frame_.pc, run.sp(), run.get(unwind::rbp).value_or(frame_.fp)};
    if (by_fp.fp - by_fp.sp > kLargestStubFrame || java_.method_in(by_fp).valid()) return std::nullopt;
    return java_.if_any_caller(run.caller_of_frame_ending_at(by_fp.fp + slots::kFrameEnd));
  }

  // C1's exception stub has replaced its return address with the handler's.
  std::optional<Frame> at_compiled_target(const RunAhead<M>& run) const {
    const CodeAddress target = CodeAddress::interrupted_at(run.jump_target().value_or(0));
    const std::optional<CodeInfo> info = java_.sites.describe(target);
    if (!info || !info->is_nmethod) return std::nullopt;
    return Frame{target, run.sp(), run.get(unwind::rbp).value_or(0)};
  }

  // Adapters move the return address to make room for arguments, and pass the caller's own sp on in r13.
  std::optional<Frame> leaving(const RunAhead<M>& run, RunStop stop) const {
    constexpr Address kLargestArguments = 4096;
    std::optional<Frame> caller = run.caller_at_exit();
    const Address caller_sp = run.get(unwind::r13).value_or(0);
    const bool enters_method =
        info_.is_adapter && (stop == RunStop::at_register_jump || stop == RunStop::at_table_jump);
    if (caller && enters_method && caller_sp - caller->sp < kLargestArguments) caller->sp = caller_sp;
    return caller;
  }

  const JavaContext<M>& java_;
  const Frame& frame_;
  const CodeInfo& info_;
};

}  // namespace hotseam::hotspot
