#include <algorithm>
#include <tuple>

#include "analysis/deopt/incidents.hpp"
#include "base/text.hpp"
#include "profile/names.hpp"
#include "profile/ownership.hpp"

namespace hotseam::deopt {
namespace {

// The innermost frames of the user's own code, after the method that they called. The other frames of the JDK and of a
// language's runtime are the same machinery every time.
void add_nearest_own_frames(Culprit& culprit, const Profile& profile, uint32_t stack) {
  constexpr size_t kFrames = 4;
  std::vector<Line> frames;
  for (uint32_t node = stack; node != 0; node = profile.stacks.parent(node)) {
    const Location& location = profile.locations[profile.stacks.key(node)];
    if (location.kind == Location::Kind::java)
      frames.insert(frames.end(), location.lines.begin(), location.lines.end());
  }
  if (frames.empty()) return;
  const auto rank = [&](const Line& frame) { return rank_of(profile.frame_of(frame), profile.function_of(frame)); };
  const auto own = std::ranges::max_element(frames, {}, rank);
  const auto callee = std::find_if(std::make_reverse_iterator(own), frames.rend(),
                                   [&](const Line& frame) { return !is_adapter(profile.function_of(frame)); });
  if (callee != frames.rend()) culprit.frames.push_back(place_of(profile, *callee));
  culprit.own_frame = culprit.frames.size();
  for (auto frame = own; frame != frames.end() && culprit.frames.size() < kFrames; ++frame) {
    if (rank(*frame) == rank(*own)) culprit.frames.push_back(place_of(profile, *frame));
  }
}

}  // namespace

const Culprit* Analysis::main_culprit(uint32_t site) const {
  const auto count = [&](const Culprit& culprit) {
    return culprit.count_by_site.contains(site) ? culprit.count_by_site.at(site) : 0;
  };
  const auto most = std::ranges::max_element(culprits, {}, count);
  return most == culprits.end() || count(*most) == 0 ? nullptr : &*most;
}

std::vector<Culprit> find_culprits(const Profile& profile, const std::vector<Incident>& incidents) {
  std::vector<Culprit> culprits;
  std::map<std::tuple<std::string, std::string, std::vector<Place>>, size_t> indexes;
  for (const Incident& incident : incidents) {
    if (incident.deopt->kind != DeoptKind::invalidated) continue;
    const Sample& sample = profile.samples[incident.deopt->sample];
    Culprit found{.cause = printable(incident.reason),
                  .class_name = printable(stable_class_name(profile.labels.text(incident.deopt->detail))),
                  .thread = printable(profile.threads[sample.thread].name)};
    add_nearest_own_frames(found, profile, sample.stack);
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
