#pragma once

#include "agent/clocks/cpu_clocks.hpp"
#include "agent/record/recorder.hpp"
#include "agent/support/run_catching.hpp"

namespace hotseam::agent {

// Tells the recording what the CPU clocks, the ring and the log have lost.
class SamplingLosses {
 public:
  SamplingLosses(Sampler& sampler, CpuClocks& clocks, Recorder& recorder)
      : sampler_(sampler), clocks_(clocks), recorder_(recorder) {}

  void note(uint64_t stuck_log_lines = 0);
  void on_next_file();

 private:
  void note_handlers();

  Sampler& sampler_;
  CpuClocks& clocks_;
  Recorder& recorder_;
  uint64_t signals_lost_ = 0;
  const uint64_t failures_before_this_run_ = g_caught_exceptions;
  uint64_t merged_before_this_file_ = 0;
  uint64_t merged_unreported_ = 0;  // of those
  uint64_t merged_reported_ = 0;
};

}  // namespace hotseam::agent
