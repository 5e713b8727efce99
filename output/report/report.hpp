// What `hotseam report` says: the overview, and then one analysis for each section.
#pragma once

#include <string>

#include "output/deopt/analysis.hpp"
#include "output/events.hpp"
#include "output/overview.hpp"
#include "recording/recording.hpp"

namespace hotseam::output {

struct Report {
  Overview overview;
  uint64_t duration_ns = 0;
  uint64_t interval_ns = 0;
  uint64_t cpu_samples = 0;
  std::vector<EventTotals> events;
  deopt::Analysis deopts;
};

Report build_report(const recording::Recording& recording);

// A ranking has at most `rows` rows, and sums up the rest.
std::string write_report_text(const Report& report, size_t rows);

// Leaves nothing out.
std::string write_report_json(const Report& report);

}  // namespace hotseam::output
