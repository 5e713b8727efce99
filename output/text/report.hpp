// The two forms of `hotseam report`.
#pragma once

#include "analysis/report/report.hpp"
#include "output/words/overview.hpp"

namespace hotseam::output {

inline Overview overview_of(const Report& report) {
  return overview_of_all(report.summary, "hotseam report");
}

// A ranking has at most `rows` rows, and sums up the rest.
std::string write_report_text(const Report& report, size_t rows);

// Leaves nothing out.
std::string write_report_json(const Report& report);

}  // namespace hotseam::output
