#include "output/report/report.hpp"

namespace hotseam::output {

Report build_report(const recording::Recording& recording) {
  return {build_overview_of_all(recording, "hotseam report"),
          recording.duration_ns,
          recording.interval_ns,
          totals_of(recording, Event::cpu).value_or(EventTotals{}).samples,
          recorded_events(recording),
          deopt::analyze(recording)};
}

}  // namespace hotseam::output
