#include "output/report/report.hpp"

#include "output/profile.hpp"
#include "output/selection.hpp"

namespace hotseam::output {

Report build_report(const recording::Recording& recording) {
  const ViewOptions view{.title = "hotseam report"};
  const Selection selection = select_samples(build_profile(recording, Event::cpu), view);
  return {build_overview(recording, selection, view), recording.duration_ns, recording.interval_ns, selection.count,
          deopt::analyze(recording)};
}

}  // namespace hotseam::output
