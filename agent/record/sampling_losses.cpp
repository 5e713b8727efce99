#include "agent/record/sampling_losses.hpp"

#include "log/xlog.hpp"
#include "unwind/common/fault_handler.hpp"

namespace hotseam::agent {

void SamplingLosses::note(uint64_t stuck_log_lines) {
  // Such a thread may live on into later files.
  const auto note_threads = [&](recording::DegradationCode code, uint64_t count) {
    if (count != 0) recorder_.report_lasting({code, {}, count});
  };
  recorder_.report_if_any("sample-dropped", sampler_.dropped);
  // The first walks of a run are always slow, and a few merged samples change nothing.
  constexpr uint64_t kHarmless = 100;
  if (const uint64_t merged = sampler_.postponed; merged > merged_before_this_file_ + kHarmless) {
    merged_reported_ = merged - merged_unreported_;
  }
  recorder_.report_if_any("slow-walks", merged_reported_);
  const CpuClocks::Counts threads = clocks_.counts();
  note_threads("threads-on-timers", threads.on_timers);
  note_threads("threads-unsampled", threads.unwatched);
  note_threads("threads-uncounted", threads.uncounted);
  recorder_.report_if_any("missed-by-ticks", threads.missed_by_ticks);
  note_threads("no-stack-room", threads.without_room);
  note_threads("no-kernel-ring", threads.without_ring);
  recorder_.report_if_any("log-line-dropped", xlog::dropped_lines() + stuck_log_lines);
  // What was given up may have been a thread's clock or a whole source of events.
  if (const uint64_t failures = g_caught_exceptions - failures_before_this_run_) {
    recorder_.report_lasting({"out-of-memory", {}, failures});
  }
  note_handlers();
  clocks_.settle();
}

void SamplingLosses::note_handlers() {
  if (clocks_.give_up_signal_if_taken()) ++signals_lost_;
  // A crash stops the run, and then the JVM installs handlers of its own.
  if (sampler_.running && !unwind::fault_guard_is_first(SIGBUS)) sampler_.reads_through_kernel = true;
  if (sampler_.reads_through_kernel && !sampler_.has_crashed && unwind::next_handler(SIGSEGV).function != nullptr) {
    recorder_.report({"fault-handler-replaced"});
  }
  recorder_.report_if_any("signal-taken", signals_lost_);
  if (sampler_.signal == 0) recorder_.report({"no-free-signal"});
}

void SamplingLosses::on_next_file() {
  merged_before_this_file_ = sampler_.postponed;
  merged_unreported_ = merged_before_this_file_ - merged_reported_;
}

}  // namespace hotseam::agent
