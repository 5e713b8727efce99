#include "output/formats/physical_stack.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace hotseam::output::formats {

using recording::Site;

PhysicalStack::PhysicalStack(const recording::Recording& recording, const Profile& profile)
    : recording_(recording), profile_(profile), frame_counts_(recording.sites.size()) {}

uint32_t PhysicalStack::unlabelled(const Sample& sample) const {
  uint32_t stack = sample.stack;
  for (; profile_.stacks.parent(stack) != StackTree::kRoot; stack = profile_.stacks.parent(stack)) {
    const Frame& top = profile_.top_frame(stack);
    const bool is_task = profile_.functions[top.function].language == Function::Language::compile_task;
    if (top.kind != FrameKind::label || is_task) break;
  }
  return stack;
}

uint64_t PhysicalStack::identity(const Sample& sample) const {
  return uint64_t{recording_.samples[sample.origin].stack} << 32 | unlabelled(sample);
}

size_t PhysicalStack::frames_in(uint32_t site) {
  uint32_t& count = frame_counts_[site];
  if (count != 0) return count;
  const Site& place = recording_.sites[site];
  if (place.kind == Site::Kind::java) count = place.frames.size();
  if (place.kind == Site::Kind::native) {
    const auto found = recording_.symbols.find({place.module, place.address});
    if (found != recording_.symbols.end()) count = found->second.size();
  }
  return count = std::max(count, 1U);
}

bool PhysicalStack::begins_with(uint32_t site, uint32_t frame) const {
  const Frame& candidate = profile_.frames[frame];
  if (candidate.kind != FrameKind::label && candidate.kind != FrameKind::marker) return true;
  const Site& place = recording_.sites[site];
  return place.kind == Site::Kind::stub && printable(place.name) == profile_.functions[candidate.function].name;
}

std::span<const PhysicalFrame> PhysicalStack::of(const Sample& sample) {
  sites_.clear();
  for (uint32_t node = recording_.samples[sample.origin].stack; node != 0; node = recording_.stacks[node].parent) {
    sites_.push_back(recording_.stacks[node].site);
  }
  frames_.clear();
  for (uint32_t node = unlabelled(sample); node != StackTree::kRoot; node = profile_.stacks.parent(node)) {
    frames_.push_back(profile_.stacks.key(node));
  }
  std::reverse(frames_.begin(), frames_.end());

  stack_.clear();
  for (std::span<uint32_t> rest = frames_; !rest.empty(); rest = rest.subspan(stack_.back().frames.size())) {
    if (sites_.empty() || !begins_with(sites_.back(), rest.front()) || frames_in(sites_.back()) > rest.size()) {
      stack_.push_back({.frames = rest.first(1)});
      continue;
    }
    const size_t count = frames_in(sites_.back());
    // A compile task may stand among the inlined frames of a site. It goes on top of them.
    for (size_t i = 1; i < count && count < rest.size(); ++i) {
      if (profile_.frames[rest[i]].kind == FrameKind::label) std::swap(rest[i], rest[i + 1]);
    }
    stack_.push_back({sites_.back(), rest.first(count)});
    sites_.pop_back();
  }
  std::reverse(stack_.begin(), stack_.end());
  return stack_;
}

}  // namespace hotseam::output::formats
