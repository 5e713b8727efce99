#pragma once

#include "hotspot/code/code_cache.hpp"
#include "unwind/arch.hpp"

namespace hotseam::hotspot {

// The last Java frame, which the JVM notes in an anchor whenever it leaves Java code for long.
template <Memory M>
std::optional<unwind::Frame> anchored_frame(const M& memory, const VmLayout& layout, const CodeCache<M>& code,
                                            Address anchor) {
  Reads in(memory);
  const Address sp = in.word(anchor + layout.thread.anchor_sp);
  if (anchor == 0 || sp == 0) return std::nullopt;
  const Address pc = in.word(anchor + layout.thread.anchor_pc);
  const unwind::Frame frame =
      unwind::calling_frame(pc != 0 ? pc : in.word(sp - kWord), sp, in.word(anchor + layout.thread.anchor_fp));
  return in.ok() && code.range().contains(frame.pc.value()) ? std::optional(frame) : std::nullopt;
}

}  // namespace hotseam::hotspot
