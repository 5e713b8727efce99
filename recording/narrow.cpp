#include "recording/narrow.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "recording/clock_window.hpp"
#include "recording/event_totals.hpp"
#include "recording/label_values.hpp"
#include "recording/merge.hpp"
#include "recording/narrow_spans.hpp"
#include "recording/window.hpp"

namespace hotseam::recording {
namespace {

bool narrows_time(const ViewOptions& view) {
  return view.from_ns != 0 || view.to_ns != UINT64_MAX || view.from_clock || view.to_clock;
}

bool narrows_samples(const ViewOptions& view) {
  return !view.thread_patterns.empty() || !view.label_patterns.empty() || narrows_by_span(view);
}

std::string describe_whole(const Recording& recording, const ViewOptions& view) {
  std::string text = narrows_time(view) ? "the recording lasts " + format_time(recording.run.duration_ns) : "";
  if (!view.label_patterns.empty()) {
    text += (text.empty() ? "the labels are " : ", and the labels are ") + list_some(label_keys(recording), 10);
  }
  if (narrows_by_span(view)) {
    text += (text.empty() ? "the spans are " : ", and the spans are ") + list_span_names(recording);
  }
  if (view.thread_patterns.empty()) return text;
  std::vector<uint64_t> by_thread(recording.threads.size());
  for (const Sample& sample : recording.samples) {
    if (sample.event == view.event) by_thread[sample.thread] += sample.count;
  }
  std::map<std::string, uint64_t> by_name;
  for (size_t thread = 0; thread < by_thread.size(); ++thread) {
    const std::string_view name = without_process(recording.threads[thread].name);
    if (by_thread[thread] != 0 && !name.empty()) by_name[std::string(name)] += by_thread[thread];
  }
  if (!text.empty()) text += ", and ";
  if (by_name.empty()) return text + "no thread with a name has any";
  return text + fmt::format("the threads with samples of {} are {}", recording.run.events.name_of(view.event),
                            list_largest(by_name, 10));
}

std::string describe_narrowing(const ViewOptions& view, uint64_t duration_ns) {
  std::string text;
  const auto describe = [](uint64_t offset_ns, const std::optional<ClockTime>& clock) {
    return clock ? clock->text + ", at " + format_time(offset_ns) + " " : format_time(offset_ns) + " ";
  };
  if (view.from_ns != 0 || view.from_clock) text = "from " + describe(view.from_ns, view.from_clock);
  if (view.to_ns != UINT64_MAX) text += "up to " + describe(view.to_ns, view.to_clock);
  if (!text.empty()) text += "of " + format_time(duration_ns) + (view.from_ns != 0 ? " (times count from there)" : "");
  for (const std::string& pattern : view.thread_patterns)
    text += (text.empty() ? "thread " : ", thread ") + quote(pattern);
  for (const std::string& pattern : view.label_patterns)
    text += (text.empty() ? "label " : ", label ") + quote(pattern);
  for (const std::string& pattern : view.span_patterns) text += (text.empty() ? "span " : ", span ") + quote(pattern);
  if (view.latency_ns != 0)
    text += (text.empty() ? "" : ", ") + ("spans of at least " + format_duration(view.latency_ns));
  return text;
}

// Decides once for each thread and each set of labels.
class SampleFilter {
 public:
  SampleFilter(const Recording& recording, const ViewOptions& view) : patterns_(view.thread_patterns) {
    if (narrows_by_span(view)) spans_ = spans_asked_for(recording, view);
    for (const Thread& thread : recording.threads) {
      const std::string name = printable(thread.name);
      threads_.push_back(patterns_.empty() || matches(name) || matches(without_process(name)) || is_id(thread.tid));
    }
    const Labels& labels = recording.labels;
    for (uint32_t set = 0; set < labels.set_count(); ++set) {
      const Label* mounted = labels.find(set, Labels::kVirtualThread);
      virtual_threads_.push_back(
          mounted != nullptr &&
          (is_id(mounted->number) || (mounted->text != 0 && matches(printable(labels.text(mounted->text))))));
      label_sets_.push_back(std::ranges::all_of(view.label_patterns, [&](const std::string& pattern) {
        const size_t equals = pattern.find('=');
        const std::optional<std::string> value = label_value(recording, set, pattern.substr(0, equals));
        return value && matches_pattern(pattern.substr(equals + 1), *value);
      }));
    }
  }

  // A virtual thread's samples are its carrier's too.
  bool keeps(uint32_t thread, uint32_t labels, uint32_t span) const {
    if (spans_ && (span == kNoSpan || !(*spans_)[span])) return false;
    return (threads_[thread] || virtual_threads_[labels]) && label_sets_[labels];
  }

 private:
  bool matches(std::string_view name) const {
    return std::ranges::any_of(patterns_, [&](const std::string& each) { return matches_pattern(each, name); });
  }
  bool is_id(uint64_t id) const { return id != 0 && std::ranges::count(patterns_, std::to_string(id)) != 0; }

  const std::vector<std::string>& patterns_;
  std::vector<bool> threads_;
  std::vector<bool> virtual_threads_;
  std::vector<bool> label_sets_;
  std::optional<std::vector<bool>> spans_;
};

void narrow_samples(Recording& recording, const SampleFilter& filter, const ViewOptions& view) {
  constexpr uint32_t kGone = UINT32_MAX;
  std::vector<uint32_t> places(recording.samples.size(), kGone);
  uint32_t kept = 0;
  for (size_t index = 0; index < places.size(); ++index) {
    std::optional<Sample> part = part_in_window(recording.samples[index], view.from_ns, view.to_ns);
    if (!part || !filter.keeps(part->thread, part->labels, part->span)) continue;
    part->time_ns -= view.from_ns;
    places[index] = kept;
    recording.samples.set(kept++, *part);
  }
  recording.samples.keep_first(kept);
  for (Deopt& deopt : recording.deopts) deopt.sample = places[deopt.sample];
  std::erase_if(recording.deopts, [](const Deopt& deopt) { return deopt.sample == kGone; });
  for (CopiedStack& copied : recording.copied_stacks) copied.sample = places[copied.sample];
  std::erase_if(recording.copied_stacks, [](const CopiedStack& copied) { return copied.sample == kGone; });
  if (recording.crash) recording.crash->sample = places[recording.crash->sample];
  if (recording.crash && recording.crash->sample == kGone) recording.crash.reset();
}

// A pause stops every thread, so only time narrows these.
void narrow_pauses(std::vector<GcPause>& pauses, const ViewOptions& view) {
  std::erase_if(pauses, [&](const GcPause& pause) {
    return pause.start_ns >= view.to_ns ||
           (pause.start_ns < view.from_ns && pause.start_ns + pause.duration_ns <= view.from_ns);
  });
  for (GcPause& pause : pauses) {
    const uint64_t start_ns = std::max(pause.start_ns, view.from_ns);
    pause.reaching_ns = std::clamp(pause.start_ns + pause.reaching_ns, start_ns, view.to_ns) - start_ns;
    pause.duration_ns = std::min(pause.start_ns + pause.duration_ns, view.to_ns) - start_ns;
    pause.start_ns = start_ns - view.from_ns;
  }
}

}  // namespace

bool narrows(const ViewOptions& view) {
  return narrows_time(view) || narrows_samples(view);
}

Status narrow(Recording& recording, const ViewOptions& asked) {
  if (!narrows(asked)) return kOk;
  if (!recording.run.has_times() && narrows_time(asked)) {
    return Error{"has no times, as collapsed stacks never do; leave out --from and --to"};
  }
  const Result<ViewOptions> resolved = with_offsets(asked, recording.run);
  if (!resolved) return resolved.error();
  const ViewOptions& view = *resolved;
  if (view.from_ns > view.to_ns) return Error{"has nothing between a 'from' and an earlier 'to'; swap them"};
  RunInfo& run = recording.run;
  run.filter += (run.filter.empty() ? "" : "; then ") + describe_narrowing(view, run.duration_ns);
  run.before_filter = describe_whole(recording, view);
  run.sources = run.source_ids();

  // The kernel's account is of the whole process over the whole time.
  if (view.from_ns != 0 || view.to_ns < run.duration_ns || narrows_samples(view)) {
    const uint64_t cpu_samples = totals_of(recording, Event::cpu).value_or(EventTotals{}).samples;
    if (const std::optional<Degradation> missing = low_coverage(recording.run, cpu_samples)) {
      recording.degradations.push_back({"before-filter", {sentence_of(*missing)}});
    }
    run.process_cpu_ns = 0;
  }
  const SampleFilter filter(recording, view);
  narrow_samples(recording, filter, view);
  narrow_spans(recording, view, [&](uint32_t index) {
    return filter.keeps(recording.spans[index].thread, recording.spans[index].labels, index);
  });
  narrow_pauses(recording.gc_pauses, view);
  const uint64_t skipped_ns = std::min(view.from_ns, run.duration_ns);
  run.ended = run.ended || view.to_ns <= run.duration_ns;
  run.duration_ns = std::min(view.to_ns, run.duration_ns) - skipped_ns;
  if (run.start_unix_ns != 0) run.start_unix_ns = run.unix_ns_at(skipped_ns);
  std::erase_if(run.clock_jumps, [&](const ClockJump& jump) { return jump.offset_ns <= skipped_ns; });
  for (ClockJump& jump : run.clock_jumps) jump.offset_ns -= skipped_ns;
  return kOk;
}

}  // namespace hotseam::recording
