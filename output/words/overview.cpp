#include "output/words/overview.hpp"

#include <fmt/chrono.h>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "output/words/deopts.hpp"

namespace hotseam::output {
namespace {

using recording::EventTotals;

std::string start_time(const RunInfo& run) {
  const std::time_t seconds = run.start_unix_ns / static_cast<int64_t>(kSecond);
  return seconds <= 0 ? "" : fmt::format("{:%F %T} UTC", fmt::gmtime(seconds));
}

std::string duration(const RunInfo& run) {
  if (!run.has_times()) return "";
  return format_time(run.duration_ns) + (run.is_running ? " so far; the run goes on" : "");
}

std::string coverage(const RunInfo& run, const EventTotals& cpu) {
  std::string text = fmt::format("{} ({})", format_count(cpu.samples), format_time(cpu.amount));
  if (run.process_cpu_ns == 0) return text;
  return fmt::format("{}, {} of the process's {} of CPU time", text, format_share(cpu.amount, run.process_cpu_ns),
                     format_time(run.process_cpu_ns));
}

std::string describe_interval(const RunInfo& run, const EventTotals& totals) {
  const EventKind& kind = kind_of(totals.event);
  if (run.has_mixed_intervals[index_of(totals.event)])
    return run.merged.empty() ? "varies" : "differs among the inputs";
  if (totals.event == Event::cpu && !run.cpu_intervals.empty()) {
    return fmt::format("{}; the inputs' samples, taken every {}, count in that unit", format_duration(totals.interval),
                       printable(run.cpu_intervals));
  }
  if (totals.interval == 0 || (totals.interval == 1 && kind.unit == "bytes")) return std::string(kind.words.every_one);
  const std::string size = kind.unit == "bytes" ? format_exact_size(totals.interval)
                           : kind.unit == "ns"  ? format_duration(totals.interval)
                                                : format_amount(kind.unit, totals.interval);
  return size + std::string(kind.words.after_interval);
}

// "1.2 GiB allocated, of which 3.0 MiB still live"
std::string describe_amount(const EventTotals& totals) {
  const EventKind& kind = kind_of(totals.event);
  std::string text = format_amount(kind.unit, totals.amount) + std::string(kind.words.after_amount);
  if (totals.tracks_live)
    text += fmt::format(", of which {} {}", format_amount(kind.unit, totals.live_amount), kind.lifetime.state);
  if (totals.unexamined_samples != 0)
    text += " and " + format_amount(kind.unit, totals.unexamined_amount) + " not yet examined";
  return text;
}

std::string describe_live(const EventTotals& totals) {
  const EventKind& kind = kind_of(totals.event);
  std::string text = fmt::format("the {} that {} by the end, from {}", format_amount(kind.unit, totals.live_amount),
                                 kind.lifetime.meaning, format_count(totals.live_samples, "sample"));
  if (totals.unexamined_samples == 0) return text;
  return fmt::format("{}; and under {}, the {} that no collection had looked at, from {}", text, kNotYetExamined,
                     format_amount(kind.unit, totals.unexamined_amount),
                     format_count(totals.unexamined_samples, "sample"));
}

void add_event_facts(std::vector<Overview::Fact>& facts, const Summary& summary, bool live) {
  const RunInfo& run = summary.run;
  const Event event = summary.measure.event;
  const auto found = std::ranges::find(summary.events, event, &EventTotals::event);
  const EventTotals totals = found != summary.events.end() ? *found : EventTotals{.event = event};
  if (!run.has_times()) return facts.push_back({"Samples", summary.measure.format(totals.samples, false)});
  if (event == Event::cpu) facts.push_back({"Clock", printable(run.clock)});
  facts.push_back({"Interval", describe_interval(run, totals)});
  facts.push_back({"Samples", event == Event::cpu
                                  ? coverage(run, totals)
                                  : fmt::format("{} ({})", format_count(totals.samples), describe_amount(totals))});
  if (live) facts.push_back({"Shown", describe_live(totals)});
}

std::string deopt_events(const Summary& summary) {
  if (!summary.run.events.has(Event::deopt)) return "not captured";
  const uint64_t routine = summary.deopts.routine;
  return describe_counts(summary.deopts) + (routine == 0 ? "" : "; " + format_count(routine) + " routine left out");
}

std::string filter(const Summary& summary, const ViewOptions& options) {
  const Measure& measure = summary.measure;
  std::string patterns;
  for (const std::string& pattern : options.include) patterns += "include " + quote(pattern) + ", ";
  for (const std::string& pattern : options.require) patterns += "require " + quote(pattern) + ", ";
  for (const std::string& pattern : options.exclude) patterns += "exclude " + quote(pattern) + ", ";
  std::string narrowed = printable(summary.run.filter);
  if (patterns.empty()) return narrowed;
  if (!narrowed.empty()) patterns.insert(0, narrowed + "; ");
  return fmt::format("{}leaving {} ({}); shares are of those", patterns,
                     measure.is_by_amount ? measure.format_amount(summary.shown)
                                          : measure.format(summary.shown, false) + " " + std::string(measure.many),
                     format_share(summary.shown, summary.shown + summary.left_out));
}

}  // namespace

std::vector<std::string> describe_each(const std::vector<Degradation>& degradations) {
  std::vector<std::string> sentences(degradations.size());
  std::ranges::transform(degradations, sentences.begin(), recording::describe);
  return sentences;
}

Overview overview_of(const Summary& summary, const ViewOptions& options) {
  const RunInfo& run = summary.run;
  const Event event = summary.measure.event;
  Overview overview{.title = printable(options.title.empty() ? summary.measure.title : options.title),
                    .caveats = describe_each(summary.caveats)};
  overview.facts = {
      {"Input", run.origin},
      {"Merged", printable(run.merged)},
      {"Command", printable(run.command)},
      {"JVM", printable(run.jvm)},
      {"Process", run.pid == 0 ? "" : std::to_string(run.pid)},
      {"Started", start_time(run)},
      {"Duration", duration(run)},
      {"Ended", summary.has_crash ? "with a crash" : ""},
  };
  if (event == Event::deopt) {
    overview.facts.push_back({"Events", deopt_events(summary)});
  } else {
    add_event_facts(overview.facts, summary, options.live);
  }
  if ((event == Event::cpu || event == Event::perf) && !run.kernel_frames.empty()) {
    overview.facts.push_back({"Kernel", "frames " + printable(run.kernel_frames)});
  }
  overview.facts.push_back({"Filter", filter(summary, options)});
  std::erase_if(overview.facts, [](const Overview::Fact& fact) { return fact.value.empty(); });
  return overview;
}

Overview overview_of_all(const Summary& summary, std::string title) {
  Overview overview = overview_of(summary, {.title = std::move(title)});
  if (summary.measure.event != Event::cpu) {
    std::erase_if(overview.facts,
                  [](const Overview::Fact& fact) { return fact.name == "Interval" || fact.name == "Samples"; });
  }
  for (const EventTotals& totals : summary.events) {
    if (totals.event == Event::cpu) continue;
    const std::string interval = describe_interval(summary.run, totals);
    overview.facts.push_back(
        {totals.name, fmt::format("{} ({}{})", describe_amount(totals), format_count(totals.samples, "sample"),
                                  interval.empty() ? "" : "; interval: " + interval)});
  }
  for (size_t i = 0; i < summary.caveats.size() && summary.events.size() > 1; ++i) {
    const std::optional<Event> event = summary.caveats[i].event;
    if (event && is_sampled(*event))
      overview.caveats[i].insert(0, printable(summary.run.events.name_of(*event)) + ": ");
  }
  return overview;
}

}  // namespace hotseam::output
