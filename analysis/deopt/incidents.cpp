#include "analysis/deopt/incidents.hpp"

#include <algorithm>
#include <unordered_map>

namespace hotseam::deopt {
namespace {

using recording::Deopt;

void sort_by_time(std::vector<Incident>& incidents) {
  std::stable_sort(incidents.begin(), incidents.end(),
                   [](const Incident& a, const Incident& b) { return a.time_ns < b.time_ns; });
}

void join(const Incident& frame, Incident& cause) {
  cause.frames.push_back(frame.deopt);
  if (cause.deopt->kind != DeoptKind::invalidated) return;
  // The agent may notice an invalidation only after a frame has, and the frame may know more.
  cause.time_ns = std::min(cause.time_ns, frame.time_ns);
  if (cause.reason == "unknown" && frame.reason != "invalidated") cause.reason = frame.reason;
}

}  // namespace

bool may_keep_code(const Profile& profile, const Deopt& deopt) {
  const std::string& action = profile.labels.text(deopt.detail);
  return deopt.kind == DeoptKind::trap && (action == "none" || action == "maybe_recompile");
}

std::vector<Incident> find_incidents(const Profile& profile) {
  std::vector<Incident> incidents;
  std::vector<Incident> frames;
  for (const Deopt& deopt : profile.deopts) {
    if (deopt.kind == DeoptKind::routine) continue;
    (deopt.kind == DeoptKind::frame ? frames : incidents)
        .push_back({&deopt, profile.samples[deopt.sample].time_ns, profile.labels.text(deopt.reason),
                    profile.locations[deopt.site].lines.back().method});
  }
  sort_by_time(incidents);

  // What ended each compilation: its invalidation, else its first trap that always discards code, else its last trap
  // that may discard it.
  std::unordered_map<uint32_t, size_t> ends;
  for (size_t i = 0; i < incidents.size(); ++i) {
    const Deopt& deopt = *incidents[i].deopt;
    if (deopt.kind == DeoptKind::trap && profile.labels.text(deopt.detail) == "none") continue;
    size_t& end = ends.try_emplace(deopt.compile_id, i).first->second;
    if (deopt.kind == DeoptKind::invalidated || may_keep_code(profile, *incidents[end].deopt)) end = i;
  }
  for (const Incident& frame : frames) {
    if (const auto end = ends.find(frame.deopt->compile_id); end != ends.end()) {
      join(frame, incidents[end->second]);
    } else {
      incidents.push_back(frame);
    }
  }
  sort_by_time(incidents);
  return incidents;
}

}  // namespace hotseam::deopt
