// Steps over an nmethod's frame: C1, C2, on-stack replacement, or the wrapper of a native method.
#pragma once

#include "hotspot/x86_64/java_context.hpp"

namespace hotseam::hotspot {

// Away from its safepoints a frame may be half built, half removed, or have registers pushed on it. Running ahead
// leads to the method's exit, or to a place where the frame has its regular size.
template <Memory M>
[[gnu::noinline]] std::optional<Frame> caller_between_safepoints(const JavaContext<M>& java, const Frame& frame,
                                                                 const CodeInfo& info) {
  constexpr int kStride = 20;
  constexpr int kLongRun = 200;
  const auto attempt = [&](int budget) -> std::optional<Frame> {
    RunAhead run(java.memory, frame, java.code.range_of(info.blob), budget);
    for (;;) {
      const RunStop stop = run.run();
      if (stop == RunStop::after_enter || stop == RunStop::after_leave) continue;
      const bool is_indirect = stop == RunStop::at_register_jump || stop == RunStop::at_table_jump;
      std::optional<Frame> caller;
      if (stop == RunStop::at_return || stop == RunStop::at_jump_out || (is_indirect && info.frame_words < 2)) {
        caller = java.if_java_caller(run.caller_on_top());
      }
      if (!caller && stop != RunStop::at_return) {
        caller = java.if_java_caller(run.caller_of_frame_ending_at(run.sp() + info.frame_size()));
      }
      if (caller || stop != RunStop::after_call) return caller;
    }
  };
  std::optional<Frame> caller = attempt(kStride);
  if (!caller) caller = attempt(kLongRun);
  if (!caller)
    caller = java.if_java_caller(unwind::caller_of_frame_ending_at(java.memory, frame.sp + info.frame_size()));
  return caller;
}

template <Memory M>
Step step_compiled(const JavaContext<M>& java, const Frame& frame, const CodeInfo& info) {
  Id site = info.site;
  if (info.is_deopt_handler) {
    Reads in(java.memory);
    const Address original_pc = in.word(frame.sp + in.i32(info.blob + java.layout.nmethod.original_pc_slot));
    const std::optional<CodeInfo> original = java.sites.describe(CodeAddress::returning_to(original_pc));
    if (original && original->blob == info.blob) site = original->site;
  }

  const bool has_regular_size = frame.pc.is_return_address() && (info.has_pc_desc || info.is_deopt_handler);
  const Address end = frame.sp + info.frame_size();
  std::optional<Frame> caller = has_regular_size ? unwind::caller_of_frame_ending_at(java.memory, end)
                                                 : caller_between_safepoints(java, frame, info);
  if (caller && !java.code.range().contains(caller->pc.value())) caller.reset();
  return Step::to(site, caller, WalkEnd::bad_compiled_frame);
}

}  // namespace hotseam::hotspot
