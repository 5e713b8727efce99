// Deoptimization pops the compiled frame, links interpreted frames into the stack, and fills them in afterwards. Until
// then their slots hold whatever was there before, so the step from its stub passes over them.
#pragma once

#include "hotspot/frames/java_context.hpp"

namespace hotseam::hotspot {

template <Memory M>
class DeoptimizingStep {
 public:
  DeoptimizingStep(const JavaContext<M>& java, Address thread)
      : java_(java), at_(java.layout.deoptimizing), in_(java.memory), array_(in_.word(thread + at_.array)) {}

  // `step` is what the stub's own frame gave. True if it now leads to the caller of the frame that is being replaced.
  [[gnu::noinline]] bool passes_over_frames(const Frame& stub, Step& step) {
    constexpr uint32_t kMostInlined = 1024;
    const uint32_t count = in_.u32(array_ + at_.frame_count);
    if (at_.array == kAbsent || !in_.ok() || count > kMostInlined) return false;
    if (!stub.pc.is_return_address()) {
      step.caller = java_.if_java_caller(recorded_caller());
      return true;
    }
    const bool has_compiled_frame = step.caller && !java_.code.interpreter().contains(step.caller->pc.value()) &&
                                    step.caller->sp == in_.word(array_ + at_.original);
    if (has_compiled_frame) return false;
    std::optional<Frame> frame = unwind::caller_of_frame_ending_at(java_.memory, stub.fp + slots::kFrameEnd);
    if (!frame || !java_.code.interpreter().contains(frame->pc.value())) return false;
    for (uint32_t i = 0; i < count && frame; ++i) {
      frame = java_.caller_of_interpreted(*frame, java_.slot(*frame, slots::kCallerSp));
    }
    step.caller = java_.if_java_caller(frame);
    return true;
  }

 private:
  // The JVM's type for a frame begins with sp and the pc. Near its end come the frame pointer and sp again.
  std::optional<Frame> recorded_caller() {
    const Address frame = array_ + at_.caller;
    const Address sp = in_.word(frame);
    for (Address again = frame + (at_.caller - at_.original) - kWord; again > frame + kWord; again -= kWord) {
      if (in_.word(again) != sp) continue;
      const Frame caller = unwind::calling_frame(in_.word(frame + kWord), sp, in_.word(again - kWord));
      return in_.ok() ? std::optional(caller) : std::nullopt;
    }
    return std::nullopt;
  }

  const JavaContext<M>& java_;
  const VmLayout::Deoptimizing& at_;
  Reads<M> in_;
  Address array_;
};

}  // namespace hotseam::hotspot
