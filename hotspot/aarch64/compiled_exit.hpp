#pragma once

#include "hotspot/frames/java_context.hpp"

namespace hotseam::hotspot {

// The caller of an nmethod's frame, if a run from there has stopped where the frame is gone.
template <Memory M>
std::optional<Frame> caller_after_leaving(const JavaContext<M>& java, const Frame& frame, const CodeInfo& info,
                                          const RunAhead<M>& run, RunStop stop) {
  const std::optional<Frame> caller = run.caller_at_exit();
  if (!caller || stop == RunStop::at_return) return caller;
  // An indirect jump is a switch, except in the method handle intrinsics, which have no frame.
  if (stop != RunStop::at_jump_out)
    return stop == RunStop::at_register_jump && info.frame_words < 2 ? caller : std::nullopt;
  // The method's trampolines and its exception handler jump out with the frame in place, and x30 pointing back.
  const bool keeps_frame =
      !info.in_prologue && caller->sp == frame.sp && java.code.range_of(info.blob).contains(caller->pc.value());
  return keeps_frame ? std::nullopt : caller;
}

}  // namespace hotseam::hotspot
