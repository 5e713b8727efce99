#include "analysis/report/report.hpp"

#include <algorithm>
#include <set>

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

}  // namespace

Report build_report(const Profile& profile) {
  const std::optional<recording::EventTotals> cpu = totals_of(profile, Event::cpu);
  Report report{.summary = summarize_all(profile),
                .cpu_samples = cpu ? cpu->samples : 0,
                .pauses = pause_totals(profile),
                .deopts = deopt::analyze(profile),
                .jit = jit::analyze(profile)};
  report.spans = spans::explain(profile, report.deopts);
  report.deadlocks = spans::find_deadlocks(profile);
  for (const Event event : std::set{profile.run.main_event, Event::cpu}) {
    const View view = build_view(profile, {.event = event});
    const Selection selection = select_samples(view, {});
    if (event == Event::cpu && cpu) report.cpu = activity::split_cpu(view, selection);
    if (event == profile.run.main_event) {
      report.findings = findings::find(profile, view, selection, {.event = event}, report.deopts, {&report.jit});
    }
  }
  return report;
}

}  // namespace hotseam
