#include "analysis/deopt/incidents.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace hotseam::output::deopt {
namespace {

using recording::Deopt;
using recording::Recording;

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

std::vector<uint32_t> distinct_methods(const Recording& recording) {
  std::map<std::array<std::string_view, 3>, uint32_t> first;
  std::vector<uint32_t> distinct;
  distinct.reserve(recording.methods.size());
  for (const recording::Method& method : recording.methods) {
    distinct.push_back(
        first.try_emplace({method.class_name, method.name, method.signature}, distinct.size()).first->second);
  }
  return distinct;
}

bool may_keep_code(const Recording& recording, const Deopt& deopt) {
  const std::string& action = recording.words[deopt.detail];
  return deopt.kind == DeoptKind::trap && (action == "none" || action == "maybe_recompile");
}

std::vector<Incident> find_incidents(const Recording& recording, const std::vector<uint32_t>& distinct) {
  std::vector<Incident> incidents;
  std::vector<Incident> frames;
  for (const Deopt& deopt : recording.deopts) {
    if (deopt.kind == DeoptKind::routine) continue;
    (deopt.kind == DeoptKind::frame ? frames : incidents)
        .push_back({&deopt, recording.samples[deopt.sample].time_ns, recording.words[deopt.reason],
                    distinct[recording.sites[deopt.site].frames.back().method]});
  }
  sort_by_time(incidents);

  // What ended each compilation: its invalidation, else its first trap that must have, else its last that may have.
  std::unordered_map<uint32_t, size_t> ends;
  for (size_t i = 0; i < incidents.size(); ++i) {
    const Deopt& deopt = *incidents[i].deopt;
    if (deopt.kind == DeoptKind::trap && recording.words[deopt.detail] == "none") continue;
    size_t& end = ends.try_emplace(deopt.compile_id, i).first->second;
    if (deopt.kind == DeoptKind::invalidated || may_keep_code(recording, *incidents[end].deopt)) end = i;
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

}  // namespace hotseam::output::deopt
