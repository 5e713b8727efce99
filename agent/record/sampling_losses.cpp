#include "agent/record/sampling_losses.hpp"

#include "log/xlog.hpp"
#include "unwind/fault_handler.hpp"

namespace hotseam::agent {

void SamplingLosses::note(uint64_t stuck_log_lines) {
  // Such a thread may live on into later files.
  const auto note_threads = [&](uint64_t count, const char* message) {
    if (count != 0) recorder_.set_lasting_degradation(message, count);
  };
  recorder_.note_if_any(sampler_.dropped, "a sample was dropped because the writer fell behind; use a longer interval");
  // The first walks of a run are always slow, and a few merged samples change nothing.
  constexpr uint64_t kHarmless = 100;
  if (const uint64_t merged = sampler_.postponed; merged > merged_before_this_file_ + kHarmless) {
    merged_and_told_ = merged - merged_and_not_told_;
  }
  recorder_.note_if_any(
      merged_and_told_,
      "a sample was merged into the next because walking took over half of the thread's time; use a longer interval "
      "or a smaller jstackdepth");
  const CpuClocks::Counts threads = clocks_.counts();
  note_threads(threads.on_timers,
               "a thread was sampled by a CPU timer, to leave the application its descriptors; raise ulimit -n");
  note_threads(threads.unwatched,
               "a thread could not be sampled, for want of a timer or a descriptor; raise ulimit -i and -n");
  note_threads(threads.uncounted,
               "a thread's perf events were not counted, to leave the application its descriptors; raise ulimit -n");
  recorder_.note_if_any(threads.missed_by_ticks,
                        "an interval of CPU time met no tick of the kernel and went to other samples, so shares within "
                        "bursts of a few milliseconds may be off; allow perf_event_open, or leave a processor idle");
  note_threads(threads.without_room,
               "a thread that started before profiling is not sampled, since its stack has no room for a signal; load "
               "the agent at launch");
  note_threads(threads.without_ring,
               "a thread's samples lack kernel frames, as no more memory may be locked; raise ulimit -l");
  recorder_.note_if_any(
      xlog::dropped_lines() + stuck_log_lines,
      "a log line was dropped because its output was too slow or full; give xlog= another output or select less");
  // What was given up may have been a thread's clock or a whole source of events.
  if (const uint64_t failures = g_contained_failures - failures_before_this_run_) {
    recorder_.set_lasting_degradation(
        "the agent ran out of memory, so samples or names may be missing; give the process more, or raise ulimit -v",
        failures);
  }
  note_handlers();
  clocks_.settle();
}

void SamplingLosses::note_handlers() {
  if (clocks_.give_up_signal_if_taken()) ++signals_lost_;
  // A crash stops the run, and then the JVM installs handlers of its own.
  if (sampler_.running && !unwind::fault_guard_is_first(SIGBUS)) sampler_.reads_through_kernel = true;
  if (sampler_.reads_through_kernel && unwind::next_handler(SIGSEGV).function != nullptr) {
    recorder_.set_degradation(
        "something installed a handler for SIGSEGV or SIGBUS without the C library, so samples read memory through the "
        "kernel and cost more; have it use sigaction");
  }
  recorder_.note_if_any(signals_lost_,
                        "something took over the sampling signal without the C library, and got our signals for up to "
                        "half a second; have it use sigaction, or install its handler before profiling starts");
  if (sampler_.signal == 0) {
    recorder_.set_degradation(
        "something else took over the last free signal, and samples are missing from then on; run without the other "
        "profiler");
  }
}

void SamplingLosses::on_next_file() {
  merged_before_this_file_ = sampler_.postponed;
  merged_and_not_told_ = merged_before_this_file_ - merged_and_told_;
}

}  // namespace hotseam::agent
