#include "output/selection.hpp"

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "output/figures.hpp"
#include "output/names.hpp"

namespace hotseam::output {
namespace {

constexpr uint8_t kIncluded = 1;
constexpr uint8_t kExcluded = 2;

uint8_t verdict_on(std::string_view name, const ViewOptions& view) {
  const auto any_matches = [&](const std::vector<std::string>& patterns) {
    return std::any_of(patterns.begin(), patterns.end(), [&](const auto& each) { return matches_pattern(each, name); });
  };
  return (any_matches(view.include) ? kIncluded : 0) | (any_matches(view.exclude) ? kExcluded : 0);
}

// A pattern that names a function goes on matching when `lines` or `ann` add to its label.
std::vector<uint8_t> frame_verdicts(const Profile& profile, const ViewOptions& view) {
  std::vector<uint8_t> verdicts(profile.frames.size());
  if (view.include.empty() && view.exclude.empty()) return verdicts;
  for (size_t i = 0; i < verdicts.size(); ++i) {
    const Frame& frame = profile.frames[i];
    verdicts[i] = verdict_on(function_name(profile.functions[frame.function], view), view) |
                  verdict_on(frame_label(profile, frame, view), view);
  }
  return verdicts;
}

void sum_equal_entries(std::vector<Selection::Entry>& entries) {
  const auto key = [](const Selection::Entry& entry) { return std::tie(entry.thread, entry.stack); };
  std::sort(entries.begin(), entries.end(), [&](const auto& a, const auto& b) { return key(a) < key(b); });
  size_t kept = 0;
  for (const Selection::Entry& entry : entries) {
    if (kept > 0 && key(entries[kept - 1]) == key(entry)) {
      entries[kept - 1].count += entry.count;
    } else {
      entries[kept++] = entry;
    }
  }
  entries.resize(kept);
}

}  // namespace

bool matches_pattern(std::string_view pattern, std::string_view text) {
  const std::vector<std::string_view> pieces = split(pattern, '*');
  if (pieces.size() == 1) return text == pattern;
  if (!text.starts_with(pieces.front())) return false;
  text.remove_prefix(pieces.front().size());
  for (size_t i = 1; i + 1 < pieces.size(); ++i) {
    const size_t at = text.find(pieces[i]);
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + pieces[i].size());
  }
  return text.ends_with(pieces.back());
}

std::vector<bool> selected_samples(const Profile& profile, const ViewOptions& view) {
  const std::vector<uint8_t> of_frame = frame_verdicts(profile, view);
  std::vector<uint8_t> of_stack(profile.stacks.size());
  for (uint32_t node = 1; node < profile.stacks.size(); ++node) {
    of_stack[node] = of_stack[profile.stacks.parent(node)] | of_frame[profile.stacks.key(node)];
  }
  std::vector<uint8_t> of_thread;
  of_thread.reserve(profile.threads.size());
  for (const Thread& thread : profile.threads) {
    of_thread.push_back(view.threads ? of_frame[thread.frame] | verdict_on(thread.name, view) : 0);
  }

  const uint8_t wanted = view.include.empty() ? 0 : kIncluded;
  std::vector<bool> selected;
  selected.reserve(profile.samples.size());
  for (const Sample& sample : profile.samples) {
    selected.push_back((of_stack[sample.stack] | of_thread[sample.thread]) == wanted);
  }
  return selected;
}

Selection select_samples(const Profile& profile, const ViewOptions& view) {
  const std::vector<bool> selected = selected_samples(profile, view);
  Selection selection;
  for (size_t i = 0; i < selected.size(); ++i) {
    const Sample& sample = profile.samples[i];
    if (selected[i]) {
      selection.entries.push_back({sample.thread, sample.stack, sample.count});
      selection.count += sample.count;
    } else {
      selection.left_out += sample.count;
    }
  }
  sum_equal_entries(selection.entries);
  return selection;
}

void fold_virtual_threads(Profile& profile, Selection& selection, size_t most) {
  std::vector<uint64_t> counts(profile.threads.size());
  for (const Selection::Entry& entry : selection.entries) counts[entry.thread] += entry.count;
  std::vector<uint32_t> order;
  for (uint32_t thread = 0; thread < counts.size(); ++thread) {
    if (counts[thread] != 0 && profile.threads[thread].virtual_id != 0) order.push_back(thread);
  }
  if (order.size() <= most + 1) return;
  std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return counts[a] > counts[b]; });
  std::vector<bool> is_folded(counts.size());
  for (size_t rank = most; rank < order.size(); ++rank) is_folded[order[rank]] = true;
  for (Selection::Entry& entry : selection.entries) {
    if (is_folded[entry.thread]) entry.thread = static_cast<uint32_t>(profile.threads.size());
  }
  const std::string name = "[" + format_count(order.size() - most) + " more virtual threads]";
  profile.threads.push_back({.name = name, .frame = profile.add_thread_frame(name)});
  sum_equal_entries(selection.entries);
}

std::vector<uint64_t> self_by_kind(const Profile& profile, const Selection& selection) {
  std::vector<uint64_t> counts(kKindNames.size());
  for (const Selection::Entry& entry : selection.entries) {
    counts[static_cast<size_t>(profile.frames[profile.self_frame(entry.stack)].kind)] += entry.count;
  }
  return counts;
}

}  // namespace hotseam::output
