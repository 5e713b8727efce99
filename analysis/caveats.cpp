#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/units.hpp"
#include "base/text.hpp"
#include "output/words/deopts.hpp"
#include "profile/events.hpp"
#include "base/figures.hpp"
#include "output/input/properties.hpp"
#include "output/words/overview.hpp"
#include "output/render.hpp"

namespace hotseam::output {
namespace {

using recording::Recording;

// A thread's last interval is never completed, so a short run always misses a few.
constexpr uint64_t kTolerableIntervals = 5;
// Nor does any clock see the agent start and stop, which takes some time however short the interval is.
constexpr uint64_t kTolerableNs = 50 * kMillisecond;

bool above_a_thousandth(uint64_t part, uint64_t whole) {
  return part > whole / 1000;
}

void add_stack_caveats(std::vector<std::string>& out, const std::map<WalkEnd, uint64_t>& by_end, uint64_t samples,
                       uint32_t decimals = 0) {
  const Measure counts{.decimals = decimals};
  uint64_t truncated = 0;
  uint64_t broken = 0;
  std::string reasons;
  const auto unsampled = by_end.find(WalkEnd::not_sampled);
  const uint64_t last_intervals =
      unsampled != by_end.end() && unsampled->second <= kTolerableIntervals ? unsampled->second : 0;
  for (const auto& [end, count] : by_end) {
    if (end == WalkEnd::truncated) {
      truncated = count;
    } else if (end != WalkEnd::whole) {
      broken += count;
      reasons +=
          fmt::format("{}{} under {}", reasons.empty() ? "" : ", ", counts.format(count, false), root_marker(end));
    }
  }
  if (above_a_thousandth(truncated, samples)) {
    out.push_back(fmt::format(
        "{} of the stacks were too deep and lack their outermost frames ({} under {}); raise "
        "jstackdepth to see them whole",
        format_share(truncated, samples), counts.format(truncated, false), root_marker(WalkEnd::truncated)));
  }
  if (above_a_thousandth(broken, samples) && broken > last_intervals) {
    out.push_back(
        fmt::format("{} of the stacks could not be walked to their thread's first frame, so their callers' "
                    "totals are too low; look for them at the root ({})",
                    format_share(broken, samples), reasons));
  }
}

void add_coverage_caveat(std::vector<std::string>& out, const Recording& recording, uint64_t samples) {
  const uint64_t sampled_ns = samples * recording.interval_ns;
  if (sampled_ns >= recording.process_cpu_ns) return;
  const uint64_t missing_ns = recording.process_cpu_ns - sampled_ns;
  if (missing_ns <= recording.process_cpu_ns / 20 ||
      missing_ns <= kTolerableNs + kTolerableIntervals * recording.interval_ns)
    return;
  out.push_back(
      fmt::format("the samples cover only {} of the process's CPU time ({} of {}); the rest went where the "
                  "clock does not reach, such as threads that end within one interval",
                  format_share(sampled_ns, recording.process_cpu_ns), format_time(sampled_ns),
                  format_time(recording.process_cpu_ns)));
}

std::string no_samples(const Recording& recording, Event event) {
  if (const std::string before = property(recording, input::kBeforeFilter); !before.empty()) {
    return "the filter leaves no samples of " + recorded_name(recording, event) + "; " + before;
  }
  if (input::is_imported(recording)) return "every count in the collapsed stacks is 0";
  if (event == Event::lock) return "the recording holds no samples of lock, as no thread waited long enough for a lock";
  const std::string of = event == Event::cpu ? "" : " of " + recorded_name(recording, event);
  return "the recording holds no samples" + of + "; profile for longer, or with a " +
         (event == Event::cpu || event == Event::wall ? "shorter" : "smaller") + " interval";
}

// Those that concern only `event`, or with none those that concern all.
std::vector<std::string> degradations_of(const Recording& recording, std::optional<Event> event) {
  std::vector<std::string> out;
  for (const recording::Degradation& degradation : recording.degradations) {
    if (event_of(recording, degradation) != event) continue;
    const std::string times = degradation.count == 1 ? "once" : format_count(degradation.count) + " times";
    // The count belongs to the cause, which comes before the remedy.
    std::string& caveat = out.emplace_back(printable(degradation.message));
    if (degradation.count != 0) caveat.insert(std::min(caveat.find(';'), caveat.size()), " (" + times + ")");
  }
  return out;
}

std::vector<std::string> common_caveats(const Recording& recording) {
  std::vector<std::string> out = degradations_of(recording, std::nullopt);
  if (!recording.ended && !is_running(recording)) {
    out.push_back("the recording was cut short after " + format_time(recording.duration_ns) +
                  ": the process was killed, this is a copy of a run that went on, or the rest could not be written");
  }
  return out;
}

std::vector<std::string> own_caveats(const Recording& recording, Event event) {
  std::vector<std::string> out = degradations_of(recording, event);
  uint64_t samples = 0;
  std::map<WalkEnd, uint64_t> by_end;
  const auto add = [&](const recording::Sample& sample) {
    samples += sample.count;
    by_end[sample.end] += sample.count;
  };
  if (event == Event::deopt) {
    const deopt::Capture capture = deopt::capture_of(recording);
    if (capture != deopt::Capture::on) out.emplace_back(deopt::why_not_captured(capture));
    for (const recording::Deopt& each : recording.deopts) {
      if (each.kind != DeoptKind::routine) add(recording.samples[each.sample]);
    }
    if (capture == deopt::Capture::on && samples == 0 && recording.properties.contains(input::kBeforeFilter)) {
      out.push_back(no_samples(recording, event));
    }
    add_stack_caveats(out, by_end, samples);
    return out;
  }

  for (const recording::Sample& sample : recording.samples) {
    if (sample.event == event) add(sample);
  }
  if (samples == 0) out.push_back(no_samples(recording, event));
  add_stack_caveats(out, by_end, samples, measure_of(recording, {}).decimals);
  if (event == Event::cpu) add_coverage_caveat(out, recording, samples);
  return out;
}

}  // namespace

std::string coverage_caveat(const Recording& recording) {
  std::vector<std::string> out;
  if (const auto cpu = totals_of(recording, Event::cpu)) add_coverage_caveat(out, recording, cpu->samples);
  return out.empty() ? "" : out.front();
}

std::vector<std::string> caveats(const Recording& recording, Event event) {
  std::vector<std::string> out = common_caveats(recording);
  for (std::string& caveat : own_caveats(recording, event)) out.push_back(std::move(caveat));
  return out;
}

std::vector<std::string> degradations_elsewhere(const Recording& recording, Event shown) {
  std::vector<std::string> out;
  for (uint8_t number = 0; number <= static_cast<uint8_t>(kLastEvent); ++number) {
    const auto event = static_cast<Event>(number);
    if (event == shown) continue;
    for (const std::string& each : degradations_of(recording, event))
      out.push_back(recorded_name(recording, event) + ": " + each);
  }
  return out;
}

std::vector<std::string> caveats_of_all(const Recording& recording) {
  std::vector<std::string> out = common_caveats(recording);
  const std::vector<EventTotals> events = recorded_events(recording);
  for (const EventTotals& totals : events) {
    const std::string prefix = events.size() > 1 ? totals.name + ": " : "";
    for (const std::string& caveat : own_caveats(recording, totals.event)) out.push_back(prefix + caveat);
  }
  for (std::string& caveat : degradations_of(recording, Event::deopt)) out.push_back(std::move(caveat));
  return out;
}

}  // namespace hotseam::output
