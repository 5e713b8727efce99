#include "analysis/summary.hpp"

#include <algorithm>
#include <map>

#include "base/figures.hpp"
#include "profile/names.hpp"
#include "recording/label_values.hpp"

namespace hotseam {
namespace {

using recording::RunData;
using ByEnd = std::array<uint64_t, static_cast<size_t>(kLastWalkEnd) + 1>;

bool above_a_thousandth(uint64_t part, uint64_t whole) {
  return part > whole / 1000;
}

void add_stack_caveats(std::vector<Degradation>& out, const ByEnd& by_end, uint64_t samples, uint32_t decimals) {
  const Measure counts{.decimals = decimals};
  uint64_t truncated = 0;
  uint64_t broken = 0;
  uint64_t last_intervals = 0;
  std::string reasons;
  for (size_t index = 0; index < by_end.size(); ++index) {
    const auto end = static_cast<WalkEnd>(index);
    const uint64_t count = by_end[index];
    if (end == WalkEnd::truncated) truncated = count;
    if (count == 0 || end == WalkEnd::truncated || end == WalkEnd::whole) continue;
    if (end == WalkEnd::not_sampled && count <= recording::kTolerableIntervals) last_intervals = count;
    broken += count;
    reasons += (reasons.empty() ? "" : ", ") + counts.format(count, false) + " under " + std::string(root_marker(end));
  }
  if (above_a_thousandth(truncated, samples)) {
    out.push_back({"truncated-stacks", {format_share(truncated, samples), counts.format(truncated, false)}});
  }
  if (above_a_thousandth(broken, samples) && broken > last_intervals) {
    out.push_back({"broken-stacks", {format_share(broken, samples), reasons}});
  }
}

Degradation why_no_samples(const RunInfo& run, Event event) {
  const std::string name = run.events.name_of(event);
  const EventKind& kind = kind_of(event);
  if (!run.before_filter.empty()) return {"filter-leaves-nothing", {name, run.before_filter}};
  if (!run.has_times()) return {"zero-counts"};
  if (event == Event::cpu) return {"no-cpu-samples"};
  if (!kind.words.why_nothing.empty()) return {"no-samples-because", {name, std::string(kind.words.why_nothing)}};
  return {"no-samples", {name, kind.unit == "ns" ? "shorter" : "smaller"}};
}

// Those that concern only `event`, or with none those that concern all.
std::vector<Degradation> degradations_of(const RunData& data, std::optional<Event> event) {
  std::vector<Degradation> out = data.degradations;
  std::erase_if(out, [&](const Degradation& each) { return each.event != event; });
  return out;
}

std::vector<Degradation> common_caveats(const RunData& data) {
  std::vector<Degradation> out = degradations_of(data, std::nullopt);
  if (!data.run.ended && !data.run.is_running) out.push_back({"cut-short", {format_time(data.run.duration_ns)}});
  return out;
}

void add_caveats_of_event(std::vector<Degradation>& all, const RunData& data, Event event) {
  std::vector<Degradation> own = degradations_of(data, event);
  uint64_t samples = 0;
  ByEnd by_end{};
  const auto add = [&](const Sample& sample) {
    samples += sample.count;
    by_end[static_cast<size_t>(sample.end)] += sample.count;
  };
  for (const recording::Deopt& each : data.deopts) {
    if (event == Event::deopt && each.kind != DeoptKind::routine) add(data.samples[each.sample]);
  }
  for (const Sample& sample : data.samples) {
    if (event != Event::deopt && sample.event == event) add(sample);
  }
  if (event == Event::deopt && !data.run.events.has(event)) {
    own.push_back({"no-deopts"});
  } else if (samples == 0 && (event != Event::deopt || !data.run.before_filter.empty())) {
    own.push_back(why_no_samples(data.run, event));
  }
  add_stack_caveats(own, by_end, samples, data.run.decimals);
  if (const auto coverage = event == Event::cpu ? recording::low_coverage(data.run, samples) : std::nullopt)
    own.push_back(*coverage);
  for (Degradation& each : own) all.emplace_back(std::move(each)).event = event;
}

std::optional<Degradation> why_patterns_leave_nothing(const Profile& profile, const ViewOptions& options) {
  const View view = build_view(profile, options);
  const std::vector<bool> selected = selected_samples(view, options);
  if (selected.empty() || std::find(selected.begin(), selected.end(), true) != selected.end()) return std::nullopt;
  std::vector<uint64_t> by_function(view.functions.size());
  for (const ViewSample& sample : view.samples)
    by_function[view.frames[view.self_frame(sample.stack)].function] += sample.count;
  std::map<std::string, uint64_t> by_name;
  for (size_t function = 0; function < by_function.size(); ++function) {
    if (by_function[function] != 0) by_name[function_name(view.functions[function], options)] += by_function[function];
  }
  return Degradation{"patterns-leave-nothing", {list_largest(by_name, 3)}};
}

}  // namespace

DeoptCounts count_deopts(const Profile& profile) {
  const auto count = [&](DeoptKind kind) -> uint64_t {
    return std::ranges::count(profile.deopts, kind, &recording::Deopt::kind);
  };
  return {count(DeoptKind::trap), count(DeoptKind::frame), count(DeoptKind::invalidated), count(DeoptKind::routine)};
}

std::vector<Degradation> caveats(const RunData& data, Event event) {
  std::vector<Degradation> all = common_caveats(data);
  add_caveats_of_event(all, data, event);
  return all;
}

std::vector<Degradation> caveats_of_options(const Profile& profile, const ViewOptions& options) {
  std::vector<Degradation> all;
  if (options.has_patterns()) {
    if (const std::optional<Degradation> why = why_patterns_leave_nothing(profile, options)) all.push_back(*why);
  }
  if (options.group_by.empty() || options.groups_by_compile_task()) return all;
  const std::vector<std::string> keys = recording::label_keys(profile);
  if (std::ranges::count(keys, quote(options.group_by)) == 0) {
    all.push_back({"no-such-label", {quote(options.group_by), list_some(keys, 10)}});
  }
  return all;
}

Summary summarize(const Profile& profile, const ViewOptions& options, const Selection& selection) {
  return {profile.run,           profile.crash.has_value(),      recording::recorded_events(profile),
          count_deopts(profile), measure_of(profile, options),   selection.count,
          selection.left_out,    caveats(profile, options.event)};
}

Summary summarize_all(const Profile& profile) {
  const std::vector<recording::EventTotals> events = recording::recorded_events(profile);
  Summary summary = summarize(profile, {.event = events.empty() ? Event::cpu : events.front().event}, {});
  summary.caveats = common_caveats(profile);
  for (const recording::EventTotals& totals : events) add_caveats_of_event(summary.caveats, profile, totals.event);
  for (Degradation& each : degradations_of(profile, Event::deopt)) summary.caveats.push_back(std::move(each));
  return summary;
}

}  // namespace hotseam
