// What `hotseam report` says: the overview, and then one analysis for each section.
#pragma once

#include <optional>
#include <string>

#include "analysis/activity/split.hpp"
#include "analysis/deopt/analysis.hpp"
#include "profile/events.hpp"
#include "output/words/overview.hpp"
#include "recording/recording.hpp"

namespace hotseam::output {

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
  Overview overview;
  uint64_t duration_ns = 0;
  uint64_t interval_ns = 0;
  uint64_t cpu_samples = 0;
  std::vector<EventTotals> events;
  std::optional<activity::Split> cpu;  // if it was sampled
  std::optional<PauseTotals> pauses;   // if they were recorded
  deopt::Analysis deopts;
};

Report build_report(const recording::Recording& recording);

// A ranking has at most `rows` rows, and sums up the rest.
std::string write_report_text(const Report& report, size_t rows);

// Leaves nothing out.
std::string write_report_json(const Report& report);

}  // namespace hotseam::output
