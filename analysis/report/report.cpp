#include "analysis/report/report.hpp"

#include <algorithm>

namespace hotseam {
namespace {

std::optional<PauseTotals> pause_totals(const Profile& profile) {
  if (!profile.run.has_pauses) return std::nullopt;
  PauseTotals totals{.count = profile.gc_pauses.size()};
  for (const recording::GcPause& pause : profile.gc_pauses) {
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

std::optional<activity::Split> cpu_split(const Profile& profile) {
  if (!totals_of(profile, Event::cpu)) return std::nullopt;
  const View view = build_view(profile, {});
  return activity::split_cpu(view, select_samples(view, {}));
}

}  // namespace

Report build_report(const Profile& profile) {
  return {summarize_all(profile), totals_of(profile, Event::cpu).value_or(recording::EventTotals{}).samples,
          cpu_split(profile), pause_totals(profile), deopt::analyze(profile)};
}

}  // namespace hotseam
