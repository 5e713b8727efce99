// What a merged recording says about itself.
#include <algorithm>
#include <numeric>
#include <set>

#include "base/figures.hpp"
#include "recording/event_totals.hpp"
#include "recording/merge_plan.hpp"

namespace hotseam::recording {
namespace {

// CPU samples are counted in the intervals' greatest common divisor. If that is smaller than the longest interval by
// more than this factor, the counts would no longer tell how many samples there were.
constexpr uint64_t kLargestWeight = 10'000;

struct EventInParts {
  std::string name;
  std::vector<MergePart*> parts;
  std::set<uint64_t> intervals;
  size_t tracking_live = 0;
};

template <class Has>
size_t count_runs(const MergePlan& plan, Has has) {
  return std::ranges::count_if(plan.parts, [&](const MergePart& part) { return has(part.recording.run); });
}

void join_texts(MergePlan& plan) {
  RunInfo& run = plan.heading.run;
  const auto distinct = [&](std::string RunInfo::*text) {
    Interner<std::string> values;
    for (const MergePart& part : plan.parts) {
      if (!(part.recording.run.*text).empty()) values.intern(part.recording.run.*text);
    }
    return std::move(values).values();
  };
  for (const auto text : {&RunInfo::command, &RunInfo::jvm, &RunInfo::clock, &RunInfo::kernel_frames, &RunInfo::filter,
                          &RunInfo::cpu_intervals}) {
    run.*text = list_some(distinct(text), 3);
  }
  for (const auto text : {&RunInfo::hotseam_version, &RunInfo::java_home, &RunInfo::origin}) {
    if (const std::vector<std::string> values = distinct(text); !values.empty()) run.*text = values.front();
  }
  if (!run.filter.empty()) run.filter.insert(0, "before merging, ");
  for (const MergePart& part : plan.parts) {
    for (const SourceId& source : part.recording.run.source_ids()) run.sources.push_back(source);
  }
}

void join_degradations(MergePlan& plan) {
  std::vector<Degradation>& all = plan.heading.degradations;
  std::map<Degradation::Identity, size_t> places;
  std::vector<std::string> unended;
  for (const MergePart& part : plan.parts) {
    if (!part.recording.run.ended) unended.push_back(name_of_input(part.recording));
    for (const Degradation& each : part.recording.degradations) {
      const auto [place, is_new] = places.try_emplace(each.identity(), all.size());
      if (is_new) all.push_back({each.code, each.details, 0, each.event});
      all[place->second].count += each.count;
    }
  }
  if (!unended.empty()) all.push_back({"inputs-unended", {list_some(unended, 5)}});
}

// For counts that have no unit: gives them all the same number of decimals.
Status weigh_counts(MergePlan& plan) {
  RunInfo& run = plan.heading.run;
  run.events.set(Event::cpu, 0);
  run.has_demangled_names = false;
  run.spelled_threads = count_runs(plan, [](const RunInfo& each) { return !each.spelled_threads; }) == 0;
  run.spelled_lines = count_runs(plan, [](const RunInfo& each) { return each.spelled_lines; }) != 0;
  for (const MergePart& part : plan.parts) run.decimals = std::max(run.decimals, part.recording.run.decimals);
  uint64_t total = 0;
  for (MergePart& part : plan.parts) {
    for (uint32_t own = part.recording.run.decimals; own < run.decimals; ++own) part.weight *= 10;
    for (const Sample& sample : part.recording.samples) {
      if ((total += sample.count * part.weight) <= kLargestTotal) continue;
      return Error{"with " + name_of_input(part.recording) + " the counts add up to more than the limit of " +
                   format_count(kLargestTotal) + "; use a larger unit or fewer decimals"};
    }
  }
  return kOk;
}

Status weigh_cpu(RunInfo& run, const EventInParts& cpu) {
  std::vector<std::string> intervals;
  uint64_t unit_ns = 0;
  for (const uint64_t interval : cpu.intervals) {
    unit_ns = std::gcd(unit_ns, interval);
    intervals.push_back(format_duration(interval));
  }
  if (*cpu.intervals.rbegin() / unit_ns > kLargestWeight) {
    return Error{"the inputs' intervals of " + list_some(intervals, 5) + " have no common unit of at least 1/" +
                 format_count(kLargestWeight) +
                 " of the longest; convert each to collapsed stacks with --total, and merge those"};
  }
  run.events.set(Event::cpu, unit_ns);
  if (intervals.size() > 1) run.cpu_intervals = list_some(intervals, 5);
  bool is_cpu_known = true;
  for (MergePart* part : cpu.parts) {
    part->weight = part->recording.run.interval_ns() / unit_ns;
    run.process_cpu_ns += part->recording.run.process_cpu_ns;
    is_cpu_known = is_cpu_known && part->recording.run.filter.empty();
  }
  if (!is_cpu_known) run.process_cpu_ns = 0;
  return kOk;
}

Result<std::map<Event, EventInParts>> events_in(MergePlan& plan) {
  std::map<Event, EventInParts> events;
  for (MergePart& part : plan.parts) {
    for (const EventTotals& totals : recorded_events(part.recording)) {
      EventInParts& event = events.try_emplace(totals.event, EventInParts{totals.name}).first->second;
      if (event.name != totals.name) {
        return Error{name_of_input(event.parts.front()->recording) + " counts " + event.name + " and " +
                     name_of_input(part.recording) + " counts " + totals.name +
                     ", which cannot be added; convert them apart"};
      }
      event.parts.push_back(&part);
      event.intervals.insert(totals.interval);
      event.tracking_live += totals.tracks_live ? 1 : 0;
    }
  }
  return events;
}

Status join_events(MergePlan& plan) {
  const Result<std::map<Event, EventInParts>> events = events_in(plan);
  if (!events) return events.error();
  RunInfo& run = plan.heading.run;
  // False if there are none.
  const auto note_if_only_some = [&](size_t some, size_t all, Degradation note) {
    note.details.insert(note.details.begin(), {std::to_string(some), std::to_string(all)});
    if (some != 0 && some != all) plan.heading.degradations.push_back(std::move(note));
    return some != 0;
  };
  run.main_event = plan.parts.front().recording.run.main_event;
  run.events.tracks_live = count_runs(plan, [](const RunInfo& each) { return each.events.tracks_live; }) != 0;
  for (const auto& [event, in] : *events) {
    if (event == Event::perf) run.events.perf_name = in.name;
    // Some events are recorded unasked, whenever they happen.
    if (!kind_of(event).source &&
        count_runs(plan, [&, asked = event](const RunInfo& each) { return each.events.has(asked); }) != 0) {
      note_if_only_some(in.parts.size(), plan.parts.size(), {"some-recorded", {in.name}, 0, event});
    }
    note_if_only_some(in.tracking_live, in.parts.size(), {"some-tracked-live", {in.name}, 0, event});
    if (event == Event::cpu) {
      if (Status weighed = weigh_cpu(run, in); !weighed) return weighed;
      continue;
    }
    const size_t index = index_of(event);
    const bool is_mixed = in.intervals.size() > 1 ||
                          count_runs(plan, [&](const RunInfo& each) { return each.has_mixed_intervals[index]; }) != 0;
    run.events.set(event, is_mixed ? 0 : *in.intervals.begin());
    run.has_mixed_intervals[index] = is_mixed;
    if (is_mixed) plan.heading.degradations.push_back({"mixed-intervals", {in.name}, 0, event});
  }
  const size_t with_deopts = count_runs(plan, [](const RunInfo& each) { return each.events.has(Event::deopt); });
  if (note_if_only_some(with_deopts, plan.parts.size(), {"some-captured-deopts"})) run.events.set(Event::deopt);
  run.has_jit_notes = count_runs(plan, [](const RunInfo& each) { return each.has_jit_notes; }) != 0;
  const size_t with_code = count_runs(plan, [](const RunInfo& each) { return each.keeps_code; });
  run.keeps_code = note_if_only_some(with_code, plan.parts.size(), {"some-recorded", {"machine code"}});
  const size_t with_pauses = count_runs(plan, [](const RunInfo& each) { return each.has_pauses; });
  run.has_pauses = note_if_only_some(with_pauses, plan.parts.size(), {"some-recorded", {"GC pauses"}});
  return kOk;
}

}  // namespace

Status describe_merge(MergePlan& plan) {
  plan.heading.run.ended = plan.heading.finished = true;
  plan.heading.run.has_tiers = count_runs(plan, [](const RunInfo& each) { return !each.has_tiers; }) == 0;
  join_texts(plan);
  join_degradations(plan);
  return plan.parts.front().recording.run.has_times() ? join_events(plan) : weigh_counts(plan);
}

}  // namespace hotseam::recording
