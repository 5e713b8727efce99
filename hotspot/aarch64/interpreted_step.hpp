// Steps over a pc in the template interpreter, which keeps the frame in x29. A method is entered with the return
// address in x30. It fills its frame's slots in no particular order, and sets x29 midway.
#pragma once

#include "hotspot/aarch64/conventions.hpp"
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
      if (awaits_java_callee_) return complete_.step(frame_);
    } else if (frame_.fp - frame_.sp <= kFixedPart) {
      if (const std::optional<Step> step = half_built()) return *step;
    }
    // If the frame in x29 is in the midst of a call, the code at work may be a callee's that has no frame just now.
    if (is_running(frame_)) {
      const Step step = complete_.step(frame_);
      if (step.caller) return step;
    }
    const std::optional<Step> step = frameless();
    return step ? *step : complete_.step(frame_);
  }

 private:
  static constexpr int kBudget = 96;
  static constexpr Address kFixedPart = 10 * kWord;  // below x29, at most

  bool is_running(const Frame& frame) const { return java_.slot(frame, slots::kSpAtCall) == 0; }

  // x29 is set, and the caller's sp may not be in its slot yet.
  [[gnu::noinline]] std::optional<Step> half_built() const {
    RunAhead run(java_.memory, frame_, java_.code.interpreter(), kBudget);
    return rest_of_entry(run);
  }

  // For a run that has just set x29. Empty if that is not a new interpreted frame.
  std::optional<Step> rest_of_entry(RunAhead<M>& run) const {
    constexpr int kLongestRest = 10;
    const Address fp = run.fp();
    for (int i = 0; !run.has_stored(fp + slots::kCallerSp); ++i) {
      if (i == kLongestRest || run.step()) return std::nullopt;
    }
    const Id site = complete_.site_at_entry(run.load(fp + slots::kMethod).value_or(0));
    std::optional<Frame> caller = run.caller_of_frame_ending_at(fp + slots::kFrameEnd);
    if (site == 0 || !caller) return std::nullopt;
    caller->sp = java_.layout.interpreter.caller_sp(fp, run.load(fp + slots::kCallerSp).value_or(0));
    return java_.if_java_caller(caller) ? std::optional(Step{site, caller}) : std::nullopt;
  }

  // Before the frame is built, after it is removed, and in intrinsics that need none. Empty if x29 holds the frame.
  [[gnu::noinline]] std::optional<Step> frameless() {
    RunAhead run(java_.memory, frame_, java_.code.interpreter(), kBudget);
    RunStop stop = run.run();
    for (; stop == RunStop::after_call || stop == RunStop::after_enter || stop == RunStop::after_leave;
         stop = run.run()) {
      if (stop == RunStop::after_enter && run.fp() > run.sp()) return rest_of_entry(run);
      // A collector's barrier has a small frame of its own, inside the method's.
      const Frame outer{frame_.pc, run.sp(), run.fp(), frame_.context};
      if (stop == RunStop::after_leave && is_running(outer) && java_.method_in(outer).valid()) {
        return complete_.step(outer);
      }
    }
    if (stop == RunStop::out_of_budget) return std::nullopt;
    // A return, or a jump to the caller's exception handler, to compiled code or to the stub for a stack overflow.
    std::optional<Frame> caller = java_.if_java_caller(run.caller_at_exit());
    if (!caller && stop == RunStop::at_register_jump) caller = java_.if_java_caller(run.caller_at(run.jump_target()));
    if (!caller) return std::nullopt;
    const bool is_at_entry = stop == RunStop::at_jump_out;
    return Step{is_at_entry ? complete_.site_at_entry(run.get(kMethodRegister).value_or(0)) : 0, caller};
  }

  const JavaContext<M>& java_;
  const Frame& frame_;
  InterpretedFrame<M> complete_{java_, static_cast<unwind::Register>(kBcpRegister)};
  bool awaits_java_callee_ = false;
};

}  // namespace hotseam::hotspot
