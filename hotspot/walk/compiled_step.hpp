// Steps over an nmethod's frame: C1, C2, on-stack replacement, or the wrapper of a native method.
#pragma once

#include "hotspot/arch.hpp"

namespace hotseam::hotspot {

// Away from its safepoints a frame may be half built, half removed, or have registers pushed on it. Running ahead
// leads to the method's exit or shows its regular sp: the highest that the complete frame has, as pushes only lower it.
template <Memory M>
[[gnu::noinline]] std::optional<Frame> caller_by_running_ahead(const JavaContext<M>& java, const Frame& frame,
                                                               const CodeInfo& info, int budget) {
  constexpr int kLongestEpilogue = 12;
  const Address complete = java.code.frame_complete_pc(info.blob);
  RunAhead run(java.memory, frame, java.code.range_of(info.blob), budget);
  Address regular_sp = info.in_prologue ? 0 : frame.sp;
  std::optional<RunStop> stop;
  while (!stop) {
    stop = run.step();
    if (run.pc() >= complete && run.sp() > regular_sp) {
      regular_sp = run.sp();
      run.allow_at_least(kLongestEpilogue);
    }
    // A call with debug information may never return, and what follows it is then no guide.
    const bool goes_on =
        stop == RunStop::after_enter || stop == RunStop::after_leave ||
        (stop == RunStop::after_call &&
         !NmethodView(java.memory, java.layout, info.blob).pc_desc_for(CodeAddress::returning_to(run.pc())).is_exact);
    if (goes_on) stop.reset();
  }

  std::optional<Frame> caller = java.if_java_caller(caller_after_leaving(java, frame, info, run, *stop));
  // C1 puts the entry for on-stack replacement amid the code, where it does not count as the prologue.
  for (const Address sp : {regular_sp, run.sp()}) {
    if (!caller && sp != 0) caller = java.if_java_caller(run.caller_of_frame_ending_at(sp + info.frame_size()));
  }
  return caller;
}

// What was pushed for a call is popped right after it.
template <Memory M>
[[gnu::noinline]] Address sp_after_call(const JavaContext<M>& java, const Frame& frame, const CodeInfo& info) {
  RunAhead run(java.memory, frame, java.code.range_of(info.blob), 1);
  run.step();
  return run.sp();
}

template <Memory M>
std::optional<Frame> caller_between_safepoints(const JavaContext<M>& java, const Frame& frame, const CodeInfo& info) {
  // The slow paths of collectors' barriers save and restore dozens of registers.
  for (const int budget : {16, 200}) {
    if (const std::optional<Frame> caller = caller_by_running_ahead(java, frame, info, budget)) return caller;
  }
  const Address sp = frame.pc.is_return_address() ? sp_after_call(java, frame, info) : frame.sp;
  const std::optional<Frame> regular = unwind::caller_of_frame_ending_at(java.memory, sp + info.frame_size());
  return regular && java.is_return_barrier(regular->pc) ? regular : java.if_java_caller(regular);
}

// A frame that awaits deoptimization returns to a handler, and keeps its real return address in a slot.
template <Memory M>
Id site_of_compiled(const JavaContext<M>& java, Address sp, const CodeInfo& info) {
  if (!info.is_deopt_handler) return info.site;
  Reads in(java.memory);
  const Address original_pc = in.word(sp + in.i32(info.blob + java.layout.nmethod.original_pc_slot));
  const std::optional<CodeInfo> original = java.sites.describe(CodeAddress::returning_to(original_pc));
  return original && original->blob == info.blob ? original->site : info.site;
}

template <Memory M>
Step step_compiled(const JavaContext<M>& java, const Frame& frame, const CodeInfo& info) {
  const Id site = site_of_compiled(java, frame.sp, info);
  const bool has_regular_size = frame.pc.is_return_address() && (info.has_pc_desc || info.is_deopt_handler);
  const Address end = frame.sp + info.frame_size();
  std::optional<Frame> caller = has_regular_size ? unwind::caller_of_frame_ending_at(java.memory, end)
                                                 : caller_between_safepoints(java, frame, info);
  if (caller && !java.code.range().contains(caller->pc.value())) caller.reset();
  return Step::to(site, caller, WalkEnd::bad_compiled_frame);
}

}  // namespace hotseam::hotspot
