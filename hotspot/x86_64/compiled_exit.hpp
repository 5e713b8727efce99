#pragma once

#include "hotspot/frames/java_context.hpp"

namespace hotseam::hotspot {

// The caller of an nmethod's frame, if a run from there has stopped where the frame is gone.
template <Memory M>
std::optional<Frame> caller_after_leaving(const JavaContext<M>& /*java*/, const Frame& /*frame*/, const CodeInfo& info,
                                          const RunAhead<M>& run, RunStop stop) {
  // An indirect jump is a switch, except in the method handle intrinsics, which have no frame.
  const bool is_indirect = stop == RunStop::at_register_jump || stop == RunStop::at_table_jump;
  const bool has_left =
      stop == RunStop::at_return || stop == RunStop::at_jump_out || (is_indirect && info.frame_words < 2);
  return has_left ? run.caller_at_exit() : std::nullopt;
}

}  // namespace hotseam::hotspot
