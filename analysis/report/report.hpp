// What `hotseam report` says: the overview, and then one analysis for each section.
#pragma once

#include <optional>
#include <string>

#include "analysis/activity/split.hpp"
#include "analysis/deopt/analysis.hpp"
#include "analysis/findings/findings.hpp"
#include "profile/profile.hpp"
#include "recording/event_totals.hpp"

namespace hotseam {

struct PauseTotals {
  uint64_t count = 0;
  uint64_t total_ns = 0;
  uint64_t reaching_ns = 0;  // the part in which the JVM waited for threads to stop
  uint64_t gc_count = 0;
  uint64_t gc_ns = 0;  // the part of those pauses after all threads had stopped
  recording::GcPause longest;

  uint64_t other_ns() const { return total_ns - reaching_ns - gc_ns; }
};

struct Report {
  Summary summary;
  uint64_t cpu_samples = 0;
  std::optional<activity::Split> cpu;  // if it was sampled
  std::optional<PauseTotals> pauses;   // if they were recorded
  deopt::Analysis deopts;
  jit::Analysis jit;
  std::vector<spans::Explanation> spans;
  std::vector<spans::Deadlock> deadlocks;
  findings::Findings findings;  // of the run's main event
};

Report build_report(const Profile& profile);

}  // namespace hotseam
