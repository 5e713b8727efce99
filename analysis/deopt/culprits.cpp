#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "analysis/deopt/incidents.hpp"
#include "profile/jdk_classes.hpp"
#include "profile/names.hpp"

namespace hotseam::output::deopt {
namespace {

using recording::JavaFrame;
using recording::Recording;

// The innermost frames of the application, after the method of the JDK that they called. The rest of the JDK's frames
// are the same machinery every time.
std::vector<Place> telling_frames(const Recording& recording, uint32_t stack) {
  constexpr ptrdiff_t kFrames = 4;
  std::vector<JavaFrame> frames;
  for (uint32_t node = stack; node != 0; node = recording.stacks[node].parent) {
    const std::vector<JavaFrame>& scopes = recording.sites[recording.stacks[node].site].frames;
    frames.insert(frames.end(), scopes.begin(), scopes.end());
  }
  auto first = std::find_if_not(frames.begin(), frames.end(), [&](const JavaFrame& frame) {
    return is_in_jdk(recording.methods[frame.method].class_name);
  });
  first = first == frames.end() || first == frames.begin() ? frames.begin() : first - 1;
  std::vector<Place> places;
  std::transform(first, first + std::min(kFrames, frames.end() - first), std::back_inserter(places),
                 [&](const JavaFrame& frame) { return place_of(recording, frame); });
  return places;
}

}  // namespace

std::vector<Culprit> find_culprits(const Recording& recording, const std::vector<Incident>& incidents) {
  std::vector<Culprit> culprits;
  std::map<std::tuple<std::string, std::string, std::vector<Place>>, size_t> indexes;
  for (const Incident& incident : incidents) {
    if (incident.deopt->kind != DeoptKind::invalidated) continue;
    const recording::Sample& sample = recording.samples[incident.deopt->sample];
    Culprit found{printable(incident.reason), printable(stable_class_name(recording.words[incident.deopt->detail])),
                  telling_frames(recording, sample.stack), printable(recording.threads[sample.thread].name)};
    if (sample.stack == 0 && found.class_name.empty()) continue;
    const auto [entry, is_new] = indexes.try_emplace({found.cause, found.class_name, found.frames}, culprits.size());
    if (is_new) culprits.push_back(std::move(found));
    ++culprits[entry->second].count;
    ++culprits[entry->second].count_by_site[incident.site];
  }
  std::stable_sort(culprits.begin(), culprits.end(), [](const auto& a, const auto& b) { return a.count > b.count; });
  return culprits;
}

}  // namespace hotseam::output::deopt
