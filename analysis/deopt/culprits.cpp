#include <algorithm>
#include <tuple>

#include "analysis/deopt/incidents.hpp"
#include "base/text.hpp"
#include "profile/jdk_classes.hpp"
#include "profile/names.hpp"

namespace hotseam::deopt {
namespace {

// The innermost frames of the application, after the method of the JDK that they called. The rest of the JDK's frames
// are the same machinery every time.
std::vector<Place> nearest_own_frames(const Profile& profile, uint32_t stack) {
  constexpr ptrdiff_t kFrames = 4;
  std::vector<Line> frames;
  for (uint32_t node = stack; node != 0; node = profile.stacks.parent(node)) {
    const Location& location = profile.locations[profile.stacks.key(node)];
    if (location.kind == Location::Kind::java)
      frames.insert(frames.end(), location.lines.begin(), location.lines.end());
  }
  auto first = std::find_if_not(frames.begin(), frames.end(),
                                [&](const Line& frame) { return is_in_jdk(profile.function_of(frame).class_name); });
  first = first == frames.end() || first == frames.begin() ? frames.begin() : first - 1;
  std::vector<Place> places;
  std::transform(first, first + std::min(kFrames, frames.end() - first), std::back_inserter(places),
                 [&](const Line& frame) { return place_of(profile, frame); });
  return places;
}

}  // namespace

std::vector<Culprit> find_culprits(const Profile& profile, const std::vector<Incident>& incidents) {
  std::vector<Culprit> culprits;
  std::map<std::tuple<std::string, std::string, std::vector<Place>>, size_t> indexes;
  for (const Incident& incident : incidents) {
    if (incident.deopt->kind != DeoptKind::invalidated) continue;
    const Sample& sample = profile.samples[incident.deopt->sample];
    Culprit found{printable(incident.reason), printable(stable_class_name(profile.labels.text(incident.deopt->detail))),
                  nearest_own_frames(profile, sample.stack), printable(profile.threads[sample.thread].name)};
    if (sample.stack == 0 && found.class_name.empty()) continue;
    const auto [entry, is_new] = indexes.try_emplace({found.cause, found.class_name, found.frames}, culprits.size());
    if (is_new) culprits.push_back(std::move(found));
    ++culprits[entry->second].count;
    ++culprits[entry->second].count_by_site[incident.site];
  }
  std::stable_sort(culprits.begin(), culprits.end(), [](const auto& a, const auto& b) { return a.count > b.count; });
  return culprits;
}

}  // namespace hotseam::deopt
