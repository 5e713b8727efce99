#include "output/words/overview.hpp"

#include <fmt/core.h>

#include <array>
#include <ctime>

#include "base/units.hpp"
#include "base/text.hpp"
#include "output/words/deopts.hpp"
#include "profile/events.hpp"
#include "base/figures.hpp"
#include "output/input/properties.hpp"
#include "output/render.hpp"

namespace hotseam::output {
namespace {

using recording::Recording;

std::string start_time(const Recording& recording) {
  const std::time_t seconds = recording.start_unix_ns / static_cast<int64_t>(kSecond);
  std::tm fields{};
  if (seconds <= 0 || gmtime_r(&seconds, &fields) == nullptr) return "";
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T UTC", &fields)};
}

std::string duration(const Recording& recording) {
  if (input::is_imported(recording)) return "";
  return format_time(recording.duration_ns) + (is_running(recording) ? " so far; the run goes on" : "");
}

std::string coverage(const Recording& recording, uint64_t samples) {
  const uint64_t sampled_ns = samples * recording.interval_ns;
  std::string text = fmt::format("{} ({})", format_count(samples), format_time(sampled_ns));
  if (recording.process_cpu_ns == 0) return text;
  return fmt::format("{}, {} of the process's {} of CPU time", text, format_share(sampled_ns, recording.process_cpu_ns),
                     format_time(recording.process_cpu_ns));
}

std::string describe_interval(const Recording& recording, const EventTotals& totals, const Measure& measure) {
  if (input::has_mixed_intervals(recording, totals.event)) return "differs among the inputs";
  if (const std::string each = property(recording, input::kCpuIntervals); totals.event == Event::cpu && !each.empty()) {
    return fmt::format("{}; the inputs' samples, taken every {}, count in that unit", format_duration(totals.interval),
                       each);
  }
  if (totals.event == Event::lock)
    return totals.interval == 0 ? "every wait" : format_duration(totals.interval) + " of waiting";
  if (measure.unit == "bytes") return totals.interval <= 1 ? "every allocation" : format_exact_size(totals.interval);
  if (totals.interval == 0) return "";
  return measure.unit == "ns" ? format_duration(totals.interval) : measure.format_amount(totals.interval);
}

// "1.2 GiB allocated, of which 3.0 MiB still live"
std::string describe_amount(const EventTotals& totals, const Measure& measure) {
  std::string amount = measure.format_amount(totals.amount);
  if (totals.event == Event::wall) amount += ", summed over the threads";
  if (totals.event == Event::lock) amount += " of waiting, summed over the threads";
  if (measure.unit == "bytes") amount += " allocated";
  if (totals.tracks_live)
    amount += ", of which " + measure.format_amount(totals.live_amount) +
              (totals.event == Event::alloc ? " still live" : " not freed");
  if (totals.unexamined_samples != 0)
    amount += " and " + measure.format_amount(totals.unexamined_amount) + " not yet examined";
  return amount;
}

void add_event_facts(std::vector<Overview::Fact>& facts, const Recording& recording, const ViewOptions& view,
                     const Measure& measure) {
  const EventTotals totals = totals_of(recording, view.event).value_or(EventTotals{.event = view.event});
  if (input::is_imported(recording)) return facts.push_back({"Samples", measure.format(totals.samples, false)});
  if (view.event == Event::cpu) facts.push_back({"Clock", property(recording, "clock")});
  facts.push_back({"Interval", describe_interval(recording, totals, measure)});
  facts.push_back({"Samples", view.event == Event::cpu ? coverage(recording, totals.samples)
                                                       : fmt::format("{} ({})", format_count(totals.samples),
                                                                     describe_amount(totals, measure))});
  if (!view.live) return;
  facts.push_back({"Shown", fmt::format("the {} that {} by the end, from {}", measure.format_amount(totals.live_amount),
                                        view.event == Event::alloc ? "survived a collection and had not been collected"
                                                                   : "had not been freed",
                                        format_count(totals.live_samples, "sample"))});
  if (totals.unexamined_samples == 0) return;
  facts.back().value +=
      fmt::format("; and under {}, the {} that no collection had looked at, from {}", kNotYetExamined,
                  measure.format_amount(totals.unexamined_amount), format_count(totals.unexamined_samples, "sample"));
}

std::string deopt_events(const Recording& recording) {
  if (deopt::capture_of(recording) != deopt::Capture::on) return "not captured";
  const deopt::Counts counts = deopt::count_by_kind(recording);
  return deopt::describe_counts(counts) +
         (counts.routine == 0 ? "" : "; " + format_count(counts.routine) + " routine left out");
}

std::string filter(const Recording& recording, const Selection& selection, const ViewOptions& view,
                   const Measure& measure) {
  std::string patterns;
  for (const std::string& pattern : view.include) patterns += "include " + quote(pattern) + ", ";
  for (const std::string& pattern : view.exclude) patterns += "exclude " + quote(pattern) + ", ";
  std::string narrowed = property(recording, input::kFilter);
  if (patterns.empty()) return narrowed;
  if (!narrowed.empty()) patterns.insert(0, narrowed + "; ");
  return fmt::format("{}leaving {} ({}); shares are of those", patterns,
                     measure.is_by_amount ? measure.format_amount(selection.count)
                                          : measure.format(selection.count, false) + " " + std::string(measure.many),
                     format_share(selection.count, selection.count + selection.left_out));
}

}  // namespace

std::string property(const Recording& recording, const std::string& name) {
  const auto found = recording.properties.find(name);
  return found == recording.properties.end() ? "" : printable(found->second);
}

Overview build_overview(const Recording& recording, const Selection& selection, const ViewOptions& view) {
  const Measure measure = measure_of(recording, view);
  Overview overview{.title = printable(view.title.empty() ? measure.title : view.title),
                    .caveats = caveats(recording, view.event)};
  overview.facts = {
      {"Input", property(recording, input::kImported)},
      {"Merged", property(recording, input::kMerged)},
      {"Command", property(recording, "command")},
      {"JVM", property(recording, "jvm")},
      {"Process", recording.pid == 0 ? "" : std::to_string(recording.pid)},
      {"Started", start_time(recording)},
      {"Duration", duration(recording)},
      {"Ended", recording.crash ? "with a crash" : ""},
  };
  if (view.event == Event::deopt) {
    overview.facts.push_back({"Events", deopt_events(recording)});
  } else {
    add_event_facts(overview.facts, recording, view, measure);
  }
  if (view.event == Event::cpu || view.event == Event::perf) {
    const std::string frames = property(recording, "kernel_frames");
    overview.facts.push_back({"Kernel", frames.empty() ? "" : "frames " + frames});
  }
  overview.facts.push_back({"Filter", filter(recording, selection, view, measure)});
  std::erase_if(overview.facts, [](const Overview::Fact& fact) { return fact.value.empty(); });
  return overview;
}

Overview build_overview_of_all(const Recording& recording, std::string title) {
  const std::vector<EventTotals> events = recorded_events(recording);
  const Event first = events.empty() ? Event::cpu : events.front().event;
  Overview overview = build_overview(recording, {}, {.event = first, .title = std::move(title)});
  if (first != Event::cpu) {
    std::erase_if(overview.facts,
                  [](const Overview::Fact& fact) { return fact.name == "Interval" || fact.name == "Samples"; });
  }
  for (const EventTotals& totals : events) {
    if (totals.event == Event::cpu) continue;
    const Measure measure = measure_of(recording, {.event = totals.event});
    const std::string interval = describe_interval(recording, totals, measure);
    overview.facts.push_back(
        {totals.name, fmt::format("{} ({}{})", describe_amount(totals, measure), format_count(totals.samples, "sample"),
                                  interval.empty() ? "" : "; interval: " + interval)});
  }
  overview.caveats = caveats_of_all(recording);
  return overview;
}

}  // namespace hotseam::output
