#include "recording/event_totals.hpp"

#include "base/figures.hpp"

namespace hotseam::recording {

std::vector<EventTotals> recorded_events(const RunData& data) {
  const RecordedEvents& recorded = data.run.events;
  PerEvent<EventTotals> all;
  for (const Sample& sample : data.samples) {
    EventTotals& totals = all[index_of(sample.event)];
    totals.samples += sample.count;
    totals.amount += sample.amount;
    totals.tracks_live |= sample.life != Sample::Life::untracked;
    if (sample.life == Sample::Life::unexamined) {
      totals.unexamined_samples += sample.count;
      totals.unexamined_amount += sample.amount;
    }
    if (sample.life != Sample::Life::live) continue;
    totals.live_samples += sample.count;
    totals.live_amount += sample.amount;
  }
  std::vector<EventTotals> events;
  for (const Event event : kEvents) {
    EventTotals& totals = all[index_of(event)];
    if (!is_sampled(event) || (totals.samples == 0 && !recorded.has(event))) continue;
    totals.event = event;
    totals.name = recorded.name_of(event);
    totals.interval = recorded.interval(event);
    if (event == Event::cpu) totals.amount = totals.samples * totals.interval;
    totals.tracks_live |= has_lifetime(event) && recorded.tracks_live;
    events.push_back(totals);
  }
  return events;
}

std::optional<EventTotals> totals_of(const RunData& data, Event event) {
  for (const EventTotals& totals : recorded_events(data)) {
    if (totals.event == event) return totals;
  }
  return std::nullopt;
}

std::optional<Degradation> low_coverage(const RunInfo& run, uint64_t cpu_samples) {
  // No clock sees the agent start and stop, which takes some time however short the interval is.
  constexpr uint64_t kTolerableNs = 50 * kMillisecond;
  const uint64_t interval_ns = run.events.interval(Event::cpu);
  const uint64_t sampled_ns = cpu_samples * interval_ns;
  const uint64_t process_ns = run.process_cpu_ns;
  if ((cpu_samples == 0 && !run.events.has(Event::cpu)) || sampled_ns >= process_ns) return std::nullopt;
  const uint64_t missing_ns = process_ns - sampled_ns;
  if (missing_ns <= std::max(process_ns / 20, kTolerableNs + kTolerableIntervals * interval_ns)) return std::nullopt;
  return Degradation{"low-coverage",
                     {format_share(sampled_ns, process_ns), format_time(sampled_ns), format_time(process_ns)}};
}

}  // namespace hotseam::recording
