// Tells what a compiler thread is working on, from a signal handler on that thread.
#pragma once

#include "base/stack.hpp"
#include "hotspot/layout/vm_layout.hpp"

namespace hotseam::hotspot {

struct CompileTask {
  Address method;
  Tier tier;
  bool osr;
};

// Empty for an idle compiler and for any other thread. The record of another kind of JavaThread ends before the field
// that is read here, so the word is believed only if it points into `live_stack`: that is where a compiler keeps its
// ciEnv.
template <Memory M>
std::optional<CompileTask> compile_task_of(const M& memory, const VmLayout::Compiler& layout, Address java_thread,
                                           AddressRange live_stack) {
  if (layout.env == kAbsent) return std::nullopt;
  Reads in(memory);
  const Address env = in.word(java_thread + layout.env);
  if (!live_stack.contains(env) || env % kWord != 0) return std::nullopt;
  const Address task = in.word(env + layout.task);
  const Address method = in.word(task + layout.method);
  const int32_t level = in.i32(task + layout.level);
  const int32_t osr_bci = in.i32(task + layout.osr_bci);
  const bool is_level = level >= static_cast<int>(Tier::c1) && level <= static_cast<int>(Tier::c2);
  if (!in.ok() || !is_level || osr_bci < -1 || osr_bci > UINT16_MAX) return std::nullopt;
  return CompileTask{method, static_cast<Tier>(level), osr_bci >= 0};
}

}  // namespace hotseam::hotspot
