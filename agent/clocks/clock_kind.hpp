#pragma once

#include <string>

#include "agent/clocks/perf_event.hpp"
#include "options/options.hpp"

namespace hotseam::agent {

// What drives a run's samples. A signal that is sent while a thread is in the kernel can interrupt a system call. So
// perf_event samples user mode only, and kernel time is sampled by CPU timers, whose signal waits for the call to end.
struct ClockKind {
  int signal;
  bool uses_perf_event;
  bool user_time_only;
  std::string description;          // for the log and the recording
  bool samples_cpu = true;          // else threads are only tracked and named
  bool signals_in_kernel = false;   // perf_event samples all, as event=cpu-clock asks
  PerfRequest named{};              // the event named in event=; its `kind` is null if there is none
  bool has_kernel_frames = false;   // in CPU samples
  std::string kernel_frames{};      // in words, for the recording
  bool asks_by_perf_event = false;  // when another thread wants a running one's stack

  PerfRequest signalling_event(uint64_t period_ns) const {
    return {&kCpuClockEvent, period_ns, signal, !signals_in_kernel, signals_in_kernel && has_kernel_frames};
  }
  static PerfRequest kernel_chain_event(uint64_t period_ns) { return {&kCpuClockEvent, period_ns, 0, false, true}; }
};

// Tries what the options ask for on the current thread.
Result<ClockKind> choose_clock_kind(const SamplingOptions& options, int signal);

}  // namespace hotseam::agent
