// What a merged recording says about itself.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/units.hpp"
#include "base/text.hpp"
#include "profile/events.hpp"
#include "base/figures.hpp"
#include "recording/merge_plan.hpp"
#include "output/input/properties.hpp"
#include "base/interner.hpp"

namespace hotseam::output::input {
namespace {

// The counts of intervals that have less in common would say nothing about how many samples there were.
constexpr uint64_t kLargestWeight = 10'000;

struct EventInParts {
  std::string name;
  std::vector<MergePart*> parts;
  std::set<uint64_t> intervals;
  size_t tracking_live = 0;
};

void note_for(recording::Recording& heading, Event event, const std::string& message) {
  heading.degradations.push_back({message});
  tie_to_event(heading, message, event);
}

std::vector<std::string> distinct_values(const MergePlan& plan, const std::string& name) {
  Interner<std::string> values;
  for (const MergePart& part : plan.parts) {
    if (const std::string value = raw_property(part.recording, name); !value.empty()) values.intern(value);
  }
  return values.values();
}

void join_properties(MergePlan& plan) {
  auto& properties = plan.heading.properties;
  std::string runs;
  for (const MergePart& part : plan.parts) {
    properties.insert(part.recording.properties.begin(), part.recording.properties.end());
    runs += (runs.empty() ? "" : ",") + runs_of(part.recording);
  }
  for (const char* name : {kInputName, kBeforeFilter, "running"}) properties.erase(name);
  for (const char* name : {"command", "jvm", "clock", "kernel_frames", kFilter, kCpuIntervals}) {
    if (properties.contains(name)) properties[name] = list_some(distinct_values(plan, name), 3);
  }
  if (properties.contains(kFilter)) properties[kFilter].insert(0, "before merging, ");
  properties[kRuns] = runs;
}

void join_degradations(MergePlan& plan) {
  std::vector<recording::Degradation>& all = plan.heading.degradations;
  std::map<std::string_view, size_t> places;
  std::vector<std::string> unended;
  for (const MergePart& part : plan.parts) {
    if (!part.recording.ended) unended.push_back(name_of_input(part.recording));
    for (const recording::Degradation& each : part.recording.degradations) {
      const auto [place, is_new] = places.try_emplace(each.message, all.size());
      if (is_new) all.push_back({each.message});
      all[place->second].count += each.count;
    }
  }
  if (unended.empty()) return;
  all.push_back({list_some(unended, 5) + " had not ended: the run went on, the process was killed, or the rest could "
                                         "not be written"});
}

Status weigh_imported(MergePlan& plan) {
  auto& properties = plan.heading.properties;
  uint64_t decimals = 0;
  for (const MergePart& part : plan.parts) decimals = std::max(decimals, number_property(part.recording, kDecimals));
  if (decimals != 0) properties[kDecimals] = std::to_string(decimals);
  uint64_t total = 0;
  for (MergePart& part : plan.parts) {
    for (uint64_t own = number_property(part.recording, kDecimals); own < decimals; ++own) part.weight *= 10;
    for (const recording::Sample& sample : part.recording.samples) {
      if ((total += sample.count * part.weight) <= kLargestTotal) continue;
      return Error{
          fmt::format("with {} the counts add up to more than the limit of {}; use a larger unit or fewer "
                      "decimals",
                      name_of_input(part.recording), format_count(kLargestTotal))};
    }
    for (const char* name : {kHadThreads, kHadKinds}) {
      if (!part.recording.properties.contains(name)) properties.erase(name);
    }
    // The longer one has more to admit.
    const std::string understood = raw_property(part.recording, kImported);
    if (understood.size() > properties[kImported].size()) properties[kImported] = understood;
  }
  return kOk;
}

Status weigh_cpu(recording::Recording& heading, const EventInParts& cpu) {
  std::vector<std::string> intervals;
  heading.interval_ns = 0;
  for (const uint64_t interval : cpu.intervals) {
    heading.interval_ns = std::gcd(heading.interval_ns, interval);
    intervals.push_back(format_duration(interval));
  }
  if (*cpu.intervals.begin() == 0 || *cpu.intervals.rbegin() / heading.interval_ns > kLargestWeight) {
    return Error{
        fmt::format("the inputs' intervals of {} have no common unit of at least 1/{} of the longest; convert "
                    "each to collapsed stacks with --total, and merge those",
                    list_some(intervals, 5), format_count(kLargestWeight))};
  }
  if (intervals.size() > 1) heading.properties[kCpuIntervals] = list_some(intervals, 5);
  bool is_cpu_known = true;
  for (MergePart* part : cpu.parts) {
    part->weight = part->recording.interval_ns / heading.interval_ns;
    heading.process_cpu_ns += part->recording.process_cpu_ns;
    is_cpu_known = is_cpu_known && !part->recording.properties.contains(kFilter);
  }
  if (!is_cpu_known) heading.process_cpu_ns = 0;
  return kOk;
}

Result<std::map<Event, EventInParts>> events_in(MergePlan& plan) {
  std::map<Event, EventInParts> events;
  for (MergePart& part : plan.parts) {
    for (const EventTotals& totals : recorded_events(part.recording)) {
      EventInParts& event = events.try_emplace(totals.event, EventInParts{totals.name}).first->second;
      if (event.name != totals.name) {
        return Error{fmt::format("{} counts {} and {} counts {}, which cannot be added; convert them apart",
                                 name_of_input(event.parts.front()->recording), event.name,
                                 name_of_input(part.recording), totals.name)};
      }
      event.parts.push_back(&part);
      event.intervals.insert(totals.interval);
      event.tracking_live += totals.tracks_live ? 1 : 0;
    }
  }
  return events;
}

// It is on if any part has it on. Returns how many do.
size_t join_switch(MergePlan& plan, const std::string& name) {
  const auto is_on = [&](const MergePart& part) { return raw_property(part.recording, name) == "on"; };
  const auto on = static_cast<size_t>(std::count_if(plan.parts.begin(), plan.parts.end(), is_on));
  if (on != 0) plan.heading.properties[name] = "on";
  return on;
}

Status join_events(MergePlan& plan) {
  const Result<std::map<Event, EventInParts>> events = events_in(plan);
  if (!events) return events.error();
  recording::Recording& heading = plan.heading;
  const auto note_if_only_some = [&](Event event, size_t some, size_t all, const std::string& did) {
    if (some != 0 && some != all) note_for(heading, event, fmt::format("only {} of the {} inputs {}", some, all, did));
  };
  heading.interval_ns = plan.parts.front().recording.interval_ns;
  std::string names;
  for (const auto& [event, in] : *events) {
    names += (names.empty() ? "" : ",") + in.name;
    note_if_only_some(event, in.parts.size(), plan.parts.size(), "recorded " + in.name);
    note_if_only_some(event, in.tracking_live, in.parts.size(), "with " + in.name + " tracked what was freed");
    if (event == Event::cpu) {
      if (Status weighed = weigh_cpu(heading, in); !weighed) return weighed;
    } else if (in.intervals.size() > 1 ||
               std::any_of(in.parts.begin(), in.parts.end(), [event = event](const MergePart* part) {
                 return has_mixed_intervals(part->recording, event);
               })) {
      heading.properties[std::string(event_name(event)) + ".interval"] = kMixedInterval;
      note_for(heading, event,
               "the inputs sampled " + in.name +
                   " at different intervals, so collapsed stacks have amounts, as with --total");
    }
  }
  heading.properties["events"] = names;

  note_if_only_some(Event::deopt, join_switch(plan, "deoptimization"), plan.parts.size(), "captured deoptimizations");
  if (const size_t some = join_switch(plan, "gc_pauses"); some != 0 && some != plan.parts.size()) {
    heading.degradations.push_back(
        {fmt::format("only {} of the {} inputs recorded GC pauses", some, plan.parts.size())});
  }
  return kOk;
}

}  // namespace

Status describe_merge(MergePlan& plan) {
  plan.heading.ended = plan.heading.finished = true;
  join_properties(plan);
  join_degradations(plan);
  return is_imported(plan.parts.front().recording) ? weigh_imported(plan) : join_events(plan);
}

}  // namespace hotseam::output::input
