#include "output/words/deopts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/deopt/incidents.hpp"
#include "base/figures.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "profile/names.hpp"

namespace hotseam::output {
namespace {

std::string latest_row(const Profile& profile, const deopt::Incident& incident, uint64_t end_ns) {
  const recording::Deopt& deopt = *incident.deopt;
  const std::span<const Line> scopes = profile.locations[deopt.site].lines;
  const std::string& detail = profile.labels.text(deopt.detail);
  const recording::Thread& thread = profile.threads[profile.samples[deopt.sample].thread];
  // Other threads run on while the JVM writes its log.
  const std::string time = incident.time_ns <= end_ns ? "-" + format_time(end_ns - incident.time_ns)
                                                      : "+" + format_time(incident.time_ns - end_ns);
  std::string row = fmt::format("  {:>10}  {}{}  {}", time, reason_label(deopt.kind, printable(incident.reason)),
                                detail.empty() ? "" : " (" + printable(detail) + ")",
                                place_label(deopt::place_of(profile, scopes.front())));
  if (scopes.size() > 1) row += " inlined into " + place_label(deopt::place_of(profile, scopes.back()));
  row += fmt::format(", compile id {}", deopt.compile_id);
  if (!incident.frames.empty()) row += ", with " + format_count(incident.frames.size(), "running frame");
  if (thread.tid != 0) row += fmt::format(", thread \"{}\"", printable(thread.name));
  return row + "\n";
}

}  // namespace

std::string place_label(const deopt::Place& place, const ViewOptions& options) {
  const std::string name = function_name(place.method, options);
  if (place.line != 0)
    return fmt::format("{} ({}:{})", name, place.file.empty() ? "unknown" : base_name(place.file), place.line);
  return place.bci > 0 ? fmt::format("{} (bci {})", name, place.bci) : name;
}

std::string describe_counts(const DeoptCounts& counts) {
  return fmt::format("{}, {} and {}", format_count(counts.traps, "trap"),
                     format_count(counts.invalidations, "invalidation"), format_count(counts.frames, "running frame"));
}

std::string describe_storm(const deopt::Site& site, const deopt::Storm& storm, const ViewOptions& options) {
  const std::string span = " in " + format_time(storm.last_ns - storm.first_ns);
  if (storm.kind == deopt::Storm::Kind::recompilation) {
    return function_name(site.scopes.back().method, options) + " lost " + format_count(storm.count, "compilation") +
           span;
  }
  return place_label(site.scopes.front(), options) + " took the same trap " + format_count(storm.count, "time") + span;
}

std::string storm_notice(const deopt::Analysis& analysis, const ViewOptions& options) {
  if (analysis.storms.empty()) return "";
  // A filtered profile must not give away a name that was filtered out.
  if (options.has_patterns()) {
    return format_count(analysis.storms.size(), "deoptimization storm") + "; see hotseam report";
  }
  const size_t others = analysis.storms.size() - 1;
  const deopt::Storm& first = analysis.storms.front();
  return fmt::format("{}{}; see hotseam report", describe_storm(analysis.sites[first.site], first, options),
                     others == 0 ? "" : ", and " + format_count(others, "other storm"));
}

std::string write_latest(const Profile& profile, uint64_t end_ns) {
  constexpr size_t kRows = 20;
  if (!profile.run.events.has(Event::deopt)) return "  They were not captured.\n";
  const std::vector<deopt::Incident> incidents = deopt::find_incidents(profile);
  const size_t first = incidents.size() - std::min(incidents.size(), kRows);
  std::string text = first == 0 ? "" : fmt::format("  after {}\n", format_count(first, "earlier one"));
  for (size_t i = first; i < incidents.size(); ++i) text += latest_row(profile, incidents[i], end_ns);
  return incidents.empty() ? "  none\n" : text;
}

}  // namespace hotseam::output
