// What runs on a thread that has crashed. The sample handler's rules hold here too, except that it waits, up to a
// deadline.
#pragma once

#include "agent/files/converter.hpp"
#include "agent/signal/sampler.hpp"

namespace hotseam::agent {

// Shared by the thread that crashes and the one that writes the recording.
struct RunEnd {
  enum class Cause : uint8_t { none, normal, crash };

  // Whoever sets it first decides which command runs, and on which thread. It is `none` only during a run.
  std::atomic<Cause> cause{Cause::normal};
  std::atomic<bool> stop_is_wanted{false};
  std::atomic<bool> recording_is_closed{false};
  std::atomic<bool> has_crashed{false};
  std::atomic<bool> report_is_begun{false};
  std::atomic<bool> report_is_done{false};
  // These two belong to the latest run. Replaced commands may be freed only if `has_crashed` is still false afterwards.
  std::atomic<uint64_t> crash_wait_ns{0};
  std::atomic<const CrashCommands*> commands{nullptr};

  bool claim(Cause wanted) {
    Cause none = Cause::none;
    return cause.compare_exchange_strong(none, wanted);
  }
};

// Ends the sampling and records the current thread's stack: from the fault if there was one, else from `caller`.
void record_crash(Sampler& sampler, RunEnd& run_end, const unwind::Frame& caller);

// Runs the command that writes the crash report and the profile. Later callers wait for the first.
void report_crash(RunEnd& run_end);

}  // namespace hotseam::agent
