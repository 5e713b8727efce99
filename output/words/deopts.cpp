#include "output/words/deopts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "analysis/deopt/incidents.hpp"
#include "base/figures.hpp"
#include "profile/names.hpp"

namespace hotseam::output::deopt {
namespace {

std::string latest_row(const recording::Recording& recording, const Incident& incident, uint64_t end_ns) {
  const recording::Deopt& deopt = *incident.deopt;
  const std::vector<recording::JavaFrame>& scopes = recording.sites[deopt.site].frames;
  const std::string& detail = recording.words[deopt.detail];
  const recording::Thread& thread = recording.threads[recording.samples[deopt.sample].thread];
  // Other threads run on while the JVM writes its log.
  const std::string time = incident.time_ns <= end_ns ? "-" + format_time(end_ns - incident.time_ns)
                                                      : "+" + format_time(incident.time_ns - end_ns);
  std::string row = fmt::format("  {:>10}  {}{}  {}", time, reason_label(deopt.kind, printable(incident.reason)),
                                detail.empty() ? "" : " (" + printable(detail) + ")",
                                place_label(place_of(recording, scopes.front())));
  if (scopes.size() > 1) row += " inlined into " + place_label(place_of(recording, scopes.back()));
  row += fmt::format(", compile id {}", deopt.compile_id);
  if (!incident.frames.empty()) row += ", with " + format_count(incident.frames.size(), "running frame");
  if (thread.tid != 0) row += fmt::format(", thread \"{}\"", printable(thread.name));
  return row + "\n";
}

}  // namespace

std::string_view kind_name(DeoptKind kind) {
  constexpr std::array<std::string_view, 4> kNames{"trap", "frame", "invalidated", "routine"};
  return kNames[static_cast<size_t>(kind)];
}

std::string reason_label(DeoptKind kind, std::string_view reason) {
  return fmt::format("{}: {}", kind_name(kind), reason);
}

std::string place_label(const Place& place, const ViewOptions& view) {
  const std::string name = function_name(place.method, view);
  if (place.line != 0) return fmt::format("{} ({}:{})", name, place.file.empty() ? "unknown" : place.file, place.line);
  return place.bci > 0 ? fmt::format("{} (bci {})", name, place.bci) : name;
}

std::string describe_counts(const Counts& counts) {
  return fmt::format("{}, {} and {}", format_count(counts.traps, "trap"),
                     format_count(counts.invalidations, "invalidation"), format_count(counts.frames, "running frame"));
}

std::string_view why_not_captured(Capture capture) {
  return capture == Capture::off ? "deoptimizations were not captured, because of 'nodeopt' or because the agent could "
                                   "not; record again without that option, and mind the agent's warnings"
                                 : "deoptimizations were not captured by the agent that made this profile; record "
                                   "again with this version of hotseam";
}

std::string describe_storm(const Analysis& analysis, const Storm& storm, const ViewOptions& view) {
  const Site& site = analysis.sites[storm.site];
  const std::string span = " in " + format_time(storm.last_ns - storm.first_ns);
  if (storm.kind == Storm::Kind::recompilation) {
    return function_name(site.scopes.back().method, view) + " lost " + format_count(storm.count, "compilation") + span;
  }
  return place_label(site.scopes.front(), view) + " took the same trap " + format_count(storm.count, "time") + span;
}

std::string storm_notice(const Analysis& analysis, const ViewOptions& view) {
  if (analysis.storms.empty()) return "";
  // A filtered profile must not give away a name that was filtered out.
  if (!view.include.empty() || !view.exclude.empty()) {
    return format_count(analysis.storms.size(), "deoptimization storm") + "; see hotseam report";
  }
  const size_t others = analysis.storms.size() - 1;
  return fmt::format("{}{}; see hotseam report", describe_storm(analysis, analysis.storms.front(), view),
                     others == 0 ? "" : ", and " + format_count(others, "other storm"));
}

std::string write_latest(const recording::Recording& recording, uint64_t end_ns) {
  constexpr size_t kRows = 20;
  if (capture_of(recording) != Capture::on) return "  They were not captured.\n";
  const std::vector<Incident> incidents = find_incidents(recording, distinct_methods(recording));
  const size_t first = incidents.size() - std::min(incidents.size(), kRows);
  std::string text = first == 0 ? "" : fmt::format("  after {}\n", format_count(first, "earlier one"));
  for (size_t i = first; i < incidents.size(); ++i) text += latest_row(recording, incidents[i], end_ns);
  return incidents.empty() ? "  none\n" : text;
}

}  // namespace hotseam::output::deopt
