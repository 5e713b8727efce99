#include "analysis/report.hpp"

#include <algorithm>

namespace hotseam::output {
namespace {

std::optional<PauseTotals> pause_totals(const recording::Recording& recording) {
  if (recording.gc_pauses.empty() && !recording.properties.contains("gc_pauses")) return std::nullopt;
  PauseTotals totals{.count = recording.gc_pauses.size()};
  for (const recording::GcPause& pause : recording.gc_pauses) {
    const uint64_t reaching_ns = std::min(pause.reaching_ns, pause.duration_ns);
    totals.total_ns += pause.duration_ns;
    totals.reaching_ns += reaching_ns;
    if (pause.collects) {
      ++totals.gc_count;
      totals.gc_ns += pause.duration_ns - reaching_ns;
    }
    if (pause.duration_ns > totals.longest.duration_ns) totals.longest = pause;
  }
  return totals;
}

std::optional<activity::Split> cpu_split(const recording::Recording& recording) {
  if (!totals_of(recording, Event::cpu)) return std::nullopt;
  const Profile profile = build_profile(recording, Event::cpu);
  return activity::split_cpu(profile, select_samples(profile, {}));
}

}  // namespace

Report build_report(const recording::Recording& recording) {
  return {build_overview_of_all(recording, "hotseam report"),
          recording.duration_ns,
          recording.interval_ns,
          totals_of(recording, Event::cpu).value_or(EventTotals{}).samples,
          recorded_events(recording),
          cpu_split(recording),
          pause_totals(recording),
          deopt::analyze(recording)};
}

}  // namespace hotseam::output
