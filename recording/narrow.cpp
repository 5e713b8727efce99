#include "recording/narrow.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "profile/events.hpp"
#include "base/figures.hpp"
#include "recording/merge.hpp"
#include "output/input/properties.hpp"
#include "profile/names.hpp"
#include "profile/selection.hpp"
#include "recording/window.hpp"

namespace hotseam::output::input {
namespace {

using recording::Recording;

bool narrows_time(const ViewOptions& view) {
  return view.from_ns != 0 || view.to_ns != UINT64_MAX;
}

// Quoted, the largest first.
std::string list_largest(const std::map<std::string, uint64_t>& counts, size_t most) {
  std::vector<std::pair<std::string, uint64_t>> ranked(counts.begin(), counts.end());
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> names;
  names.reserve(ranked.size());
  for (const auto& [name, count] : ranked) names.push_back(quote(name));
  return list_some(names, most);
}

std::string describe_whole(const Recording& recording, const ViewOptions& view) {
  std::string text = narrows_time(view) ? "the recording lasts " + format_time(recording.duration_ns) : "";
  if (view.thread_patterns.empty()) return text;
  std::vector<uint64_t> by_thread(recording.threads.size());
  for (const recording::Sample& sample : recording.samples) {
    if (sample.event == view.event) by_thread[sample.thread] += sample.count;
  }
  std::map<std::string, uint64_t> by_name;
  for (size_t thread = 0; thread < by_thread.size(); ++thread) {
    const std::string_view name = without_process(recording.threads[thread].name);
    if (by_thread[thread] != 0 && !name.empty()) by_name[std::string(name)] += by_thread[thread];
  }
  if (!text.empty()) text += ", and ";
  if (by_name.empty()) return text + "no thread with a name has any";
  return text + fmt::format("the threads with samples of {} are {}", recorded_name(recording, view.event),
                            list_largest(by_name, 10));
}

std::string describe_narrowing(const ViewOptions& view, uint64_t duration_ns) {
  std::string text;
  if (view.from_ns != 0) text = "from " + format_time(view.from_ns) + " ";
  if (view.to_ns != UINT64_MAX) text += "up to " + format_time(view.to_ns) + " ";
  if (!text.empty()) text += "of " + format_time(duration_ns) + (view.from_ns != 0 ? " (times count from there)" : "");
  for (const std::string& pattern : view.thread_patterns)
    text += (text.empty() ? "thread " : ", thread ") + quote(pattern);
  return text;
}

class ThreadMatcher {
 public:
  ThreadMatcher(const Recording& recording, const std::vector<std::string>& patterns) : patterns_(patterns) {
    for (const recording::Thread& thread : recording.threads) {
      const std::string name = printable(thread.name);
      threads_.push_back(patterns.empty() || matches(name) || matches(without_process(name)) || is_id(thread.tid));
    }
    for (const std::string& word : recording.words) words_.push_back(matches(printable(word)));
  }

  // A virtual thread's samples are its carrier's too.
  bool keeps(const recording::Sample& sample) const {
    return threads_[sample.thread] || is_id(sample.virtual_thread) ||
           (sample.virtual_thread_name != recording::kNoWord && words_[sample.virtual_thread_name]);
  }

 private:
  bool matches(std::string_view name) const {
    return std::any_of(patterns_.begin(), patterns_.end(),
                       [&](const auto& each) { return matches_pattern(each, name); });
  }
  bool is_id(uint64_t id) const {
    return id != 0 && std::find(patterns_.begin(), patterns_.end(), std::to_string(id)) != patterns_.end();
  }

  const std::vector<std::string>& patterns_;
  std::vector<bool> threads_;
  std::vector<bool> words_;
};

void narrow_samples(Recording& recording, const ViewOptions& view) {
  constexpr uint32_t kGone = UINT32_MAX;
  const ThreadMatcher matcher(recording, view.thread_patterns);
  std::vector<uint32_t> places(recording.samples.size(), kGone);
  uint32_t kept = 0;
  for (size_t index = 0; index < places.size(); ++index) {
    std::optional<recording::Sample> part = part_in_window(recording.samples[index], view.from_ns, view.to_ns);
    if (!part || !matcher.keeps(*part)) continue;
    part->time_ns -= view.from_ns;
    places[index] = kept;
    recording.samples[kept++] = *part;
  }
  recording.samples.resize(kept);
  for (recording::Deopt& deopt : recording.deopts) deopt.sample = places[deopt.sample];
  std::erase_if(recording.deopts, [](const recording::Deopt& deopt) { return deopt.sample == kGone; });
  for (recording::CopiedStack& copied : recording.copied_stacks) copied.sample = places[copied.sample];
  std::erase_if(recording.copied_stacks, [](const recording::CopiedStack& copied) { return copied.sample == kGone; });
  if (recording.crash) recording.crash->sample = places[recording.crash->sample];
  if (recording.crash && recording.crash->sample == kGone) recording.crash.reset();
}

// A pause stops every thread, so only time narrows these.
void narrow_pauses(std::vector<recording::GcPause>& pauses, const ViewOptions& view) {
  std::erase_if(pauses, [&](const recording::GcPause& pause) {
    return pause.start_ns >= view.to_ns ||
           (pause.start_ns < view.from_ns && pause.start_ns + pause.duration_ns <= view.from_ns);
  });
  for (recording::GcPause& pause : pauses) {
    const uint64_t start_ns = std::max(pause.start_ns, view.from_ns);
    pause.reaching_ns = std::clamp(pause.start_ns + pause.reaching_ns, start_ns, view.to_ns) - start_ns;
    pause.duration_ns = std::min(pause.start_ns + pause.duration_ns, view.to_ns) - start_ns;
    pause.start_ns = start_ns - view.from_ns;
  }
}

}  // namespace

bool narrows(const ViewOptions& view) {
  return narrows_time(view) || !view.thread_patterns.empty();
}

Status narrow(Recording& recording, const ViewOptions& view) {
  if (!narrows(view)) return kOk;
  if (is_imported(recording) && narrows_time(view)) {
    return Error{"has no times, as collapsed stacks never do; leave out --from and --to"};
  }
  if (view.from_ns > view.to_ns) return Error{"has nothing between a 'from' and an earlier 'to'; swap them"};
  const std::string earlier = raw_property(recording, kFilter);
  recording.properties[kFilter] =
      (earlier.empty() ? "" : earlier + "; then ") + describe_narrowing(view, recording.duration_ns);
  recording.properties[kBeforeFilter] = describe_whole(recording, view);
  recording.properties[kRuns] = runs_of(recording);

  // The kernel's account is of the whole process over the whole time.
  if (view.from_ns != 0 || view.to_ns < recording.duration_ns || !view.thread_patterns.empty()) {
    if (const std::string missing = coverage_caveat(recording); !missing.empty()) {
      recording.degradations.push_back({"before the filter, " + missing});
      tie_to_event(recording, recording.degradations.back().message, Event::cpu);
    }
    recording.process_cpu_ns = 0;
  }
  narrow_samples(recording, view);
  narrow_pauses(recording.gc_pauses, view);
  const uint64_t skipped_ns = std::min(view.from_ns, recording.duration_ns);
  recording.ended = recording.ended || view.to_ns <= recording.duration_ns;
  recording.duration_ns = std::min(view.to_ns, recording.duration_ns) - skipped_ns;
  if (recording.start_unix_ns != 0) {
    recording.start_unix_ns = static_cast<int64_t>(static_cast<uint64_t>(recording.start_unix_ns) + skipped_ns);
  }
  return kOk;
}

std::string why_patterns_leave_nothing(const Recording& recording, const ViewOptions& view) {
  if (view.include.empty() && view.exclude.empty()) return "";
  const Profile profile = build_profile(recording, view, Format::text);
  const std::vector<bool> selected = selected_samples(profile, view);
  if (selected.empty() || std::find(selected.begin(), selected.end(), true) != selected.end()) return "";
  std::vector<uint64_t> by_function(profile.functions.size());
  for (const Sample& sample : profile.samples) {
    by_function[profile.frames[profile.self_frame(sample.stack)].function] += sample.count;
  }
  std::map<std::string, uint64_t> by_name;
  for (size_t function = 0; function < by_function.size(); ++function) {
    if (by_function[function] != 0) by_name[function_name(profile.functions[function], view)] += by_function[function];
  }
  return "include and exclude leave no stack; a pattern must match a whole frame, with * for any text, and the stacks "
         "end in " +
         list_largest(by_name, 3);
}

}  // namespace hotseam::output::input
