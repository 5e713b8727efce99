#include "agent/sampling_losses.hpp"

#include "agent/sample_signal.hpp"
#include "base/xlog/xlog.hpp"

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
  keep_a_signal();
}

// Or our clocks would go on flooding somebody else's handler.
void SamplingLosses::keep_a_signal() {
  if (signal_ != 0 && !sample_handler_is_installed(signal_)) {
    const Result<int> next = install_sample_handler();
    if (next) {
      clocks_.change_signal(*next);
      ++signals_lost_;
    } else {
      clocks_.stop();
    }
    signal_ = next ? *next : 0;
  }
  recorder_.note_if_any(signals_lost_,
                        "something else took over the sampling signal, and up to half a second went unsampled before "
                        "the clocks moved to a free one; have it install its handler before profiling starts");
  if (signal_ == 0) {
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
