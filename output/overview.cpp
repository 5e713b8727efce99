#include "output/overview.hpp"

#include <fmt/core.h>

#include <array>
#include <ctime>

#include "base/option_values.hpp"
#include "base/text.hpp"
#include "output/deopt/wording.hpp"
#include "output/figures.hpp"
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

std::string coverage(const Recording& recording, uint64_t samples) {
  const uint64_t sampled_ns = samples * recording.interval_ns;
  std::string text = fmt::format("{} ({})", format_count(samples), format_time(sampled_ns));
  if (recording.process_cpu_ns == 0) return text;
  return fmt::format("{}, {} of the process's {} of CPU time", text, format_share(sampled_ns, recording.process_cpu_ns),
                     format_time(recording.process_cpu_ns));
}

std::string deopt_events(const Recording& recording) {
  if (deopt::capture_of(recording) != deopt::Capture::on) return "not captured";
  const deopt::Counts counts = deopt::count_by_kind(recording);
  return deopt::describe_counts(counts) +
         (counts.routine == 0 ? "" : "; " + format_count(counts.routine) + " routine left out");
}

std::string filter(const Selection& selection, const ViewOptions& view, const Measure& measure) {
  std::string patterns;
  for (const std::string& pattern : view.include) patterns += "include " + quote(pattern) + ", ";
  for (const std::string& pattern : view.exclude) patterns += "exclude " + quote(pattern) + ", ";
  if (patterns.empty()) return "";
  return fmt::format("{}leaving {} {} ({}); shares are of those", patterns, format_count(selection.count), measure.many,
                     format_share(selection.count, selection.count + selection.left_out));
}

}  // namespace

std::string property(const Recording& recording, const std::string& name) {
  const auto found = recording.properties.find(name);
  return found == recording.properties.end() ? "" : printable(found->second);
}

Overview build_overview(const Recording& recording, const Selection& selection, const ViewOptions& view) {
  const Measure measure = measure_of(recording, view.event);
  Overview overview{.title = printable(view.title.empty() ? measure.title : view.title),
                    .caveats = caveats(recording, view.event)};
  overview.facts = {
      {"Command", property(recording, "command")},
      {"JVM", property(recording, "jvm")},
      {"Process", recording.pid == 0 ? "" : std::to_string(recording.pid)},
      {"Started", start_time(recording)},
      {"Duration", format_time(recording.duration_ns)},
      {"Ended", recording.crash ? "with a crash" : ""},
  };
  if (view.event == Event::deopt) {
    overview.facts.push_back({"Events", deopt_events(recording)});
  } else {
    overview.facts.push_back({"Clock", property(recording, "clock")});
    overview.facts.push_back({"Interval", format_duration(recording.interval_ns)});
    overview.facts.push_back({"Samples", coverage(recording, selection.count + selection.left_out)});
  }
  overview.facts.push_back({"Filter", filter(selection, view, measure)});
  std::erase_if(overview.facts, [](const Overview::Fact& fact) { return fact.value.empty(); });
  return overview;
}

}  // namespace hotseam::output
