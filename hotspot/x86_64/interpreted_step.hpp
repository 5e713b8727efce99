// Steps over a pc in the template interpreter, which keeps the frame in rbp and the bytecode pointer in r13. A method
// is entered with its Method in rbx and the caller's sp in r13.
#pragma once

#include "hotspot/frames/interpreted_frame.hpp"

namespace hotseam::hotspot {

template <Memory M>
class InterpretedStep {
 public:
  InterpretedStep(const JavaContext<M>& java, const Frame& frame) : java_(java), frame_(frame) {}

  // After the step: whether the frame is calling a Java method, from a bytecode that is known.
  bool is_at_known_call() const { return awaits_java_callee_ && complete_.knows_bci(); }

  Step step() {
    if (frame_.pc.is_return_address()) {
      // A Java callee returns to an entry of its own. Only the interpreter's calls out of Java follow an instruction.
      awaits_java_callee_ = !unwind::follows_call(java_.memory, frame_.pc.value());
      if (awaits_java_callee_) return regular();
    } else if (frame_.fp >= frame_.sp && frame_.fp + java_.layout.interpreter.bcp_slot < frame_.sp) {
      if (const std::optional<Step> step = half_built()) return *step;
    }
    // If the frame in rbp is in the midst of a call, the code at work may be a callee's that has no frame just now.
    if (java_.slot(frame_, slots::kSpAtCall) == 0) {
      const Step step = regular();
      if (step.caller) return step;
    }
    const std::optional<Step> step = frameless();
    return step ? *step : regular();
  }

 private:
  Address reg(unwind::Register which) const { return unwind::register_of(java_.memory, frame_, which).value_or(0); }

  Step regular() { return complete_.step(frame_); }

  // rbp is set, and the slots below it are being pushed.
  std::optional<Step> half_built() const {
    const auto pushed_or = [&](int32_t slot, unwind::Register which) {
      return frame_.fp + slot >= frame_.sp ? java_.slot(frame_, slot) : reg(which);
    };
    const std::optional<Frame> caller =
        java_.if_java_caller(java_.caller_of_interpreted(frame_, pushed_or(slots::kCallerSp, unwind::r13)));
    if (!caller) return std::nullopt;
    return Step{complete_.site_at_entry(pushed_or(slots::kMethod, unwind::rbx)), caller};
  }

  // Before the frame is built, after it is removed, and in intrinsics that need none. Empty if rbp holds the frame.
  [[gnu::noinline]] std::optional<Step> frameless() const {
    constexpr int kBudget = 48;
    RunAhead run(java_.memory, frame_, java_.code.interpreter(), kBudget);
    RunStop stop = run.run();
    while (stop == RunStop::after_call) stop = run.run();

    std::optional<Frame> caller;
    Id site = 0;
    if (stop == RunStop::after_enter || stop == RunStop::at_jump_out) {
      // The jump out is the stack overflow check's.
      caller = stop == RunStop::after_enter ? run.caller_of_frame_ending_at(run.sp() + slots::kFrameEnd)
                                            : run.caller_at_exit();
      if (caller && reg(unwind::r13) >= frame_.sp) caller->sp = reg(unwind::r13);
      site = complete_.site_at_entry(reg(unwind::rbx));
    } else if (stop == RunStop::at_return || (stop == RunStop::at_table_jump && !java_.method_in(frame_).valid())) {
      // That jump leads into code compiled for on-stack replacement.
      caller = run.caller_at_exit();
    } else if (stop == RunStop::at_register_jump) {
      // Either a return, or a jump to the caller's exception handler with the return address in rdx.
      caller = java_.if_java_caller(run.caller_at(run.jump_target()));
      if (!caller) caller = run.caller_at(run.get(unwind::rdx));
    }
    caller = java_.if_java_caller(caller);
    return caller ? std::optional(Step{site, caller}) : std::nullopt;
  }

  const JavaContext<M>& java_;
  const Frame& frame_;
  InterpretedFrame<M> complete_{java_, unwind::r13};
  bool awaits_java_callee_ = false;
};

}  // namespace hotseam::hotspot
