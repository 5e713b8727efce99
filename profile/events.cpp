#include "profile/events.hpp"

#include <algorithm>
#include <array>

#include "options/events.hpp"
#include "base/units.hpp"
#include "base/text.hpp"
#include "output/words/deopts.hpp"
#include "output/words/overview.hpp"
#include "recording/format.hpp"

namespace hotseam::output {
namespace {

using recording::Recording;
using Life = recording::Sample::Life;

// A recording that does not list its events is from before there were any but CPU.
std::vector<std::string> listed_names(const Recording& recording) {
  const std::string list = property(recording, "events");
  if (list.empty()) return {"cpu"};
  const std::vector<std::string_view> names = split(list, ',');
  return {names.begin(), names.end()};
}

// A name that is new to this version can only be a perf event's.
Event event_listed_as(std::string_view name) {
  return event_named(name).value_or(Event::perf);
}

uint64_t interval_of(const Recording& recording, Event event) {
  if (event == Event::cpu) return recording.interval_ns;
  const Result<uint64_t> interval =
      parse_number(property(recording, std::string(event_name(event)) + ".interval"), 0, UINT64_MAX);
  return interval ? *interval : 0;
}

}  // namespace

std::vector<EventTotals> recorded_events(const Recording& recording) {
  std::array<EventTotals, static_cast<size_t>(kLastEvent) + 1> all;
  for (const recording::Sample& sample : recording.samples) {
    EventTotals& totals = all[static_cast<size_t>(sample.event)];
    totals.samples += sample.count;
    totals.amount += sample.event == Event::cpu ? sample.count * recording.interval_ns : sample.amount;
    totals.tracks_live |= sample.life != Life::untracked;
    if (sample.life == Life::unexamined) {
      totals.unexamined_samples += sample.count;
      totals.unexamined_amount += sample.amount;
    }
    if (sample.life != Life::live) continue;
    totals.live_samples += sample.count;
    totals.live_amount += sample.amount;
  }
  const std::vector<std::string> listed = listed_names(recording);
  std::vector<EventTotals> events;
  for (size_t index = 0; index < all.size(); ++index) {
    EventTotals& totals = all[index];
    totals.event = static_cast<Event>(index);
    totals.name = recorded_name(recording, totals.event);
    const bool is_listed = std::find(listed.begin(), listed.end(), totals.name) != listed.end();
    if (totals.event == Event::deopt || (totals.samples == 0 && !is_listed)) continue;
    totals.interval = interval_of(recording, totals.event);
    totals.tracks_live |= has_lifetime(totals.event) && property(recording, "live") == "on";
    events.push_back(totals);
  }
  return events;
}

std::optional<EventTotals> totals_of(const Recording& recording, Event event) {
  for (const EventTotals& totals : recorded_events(recording)) {
    if (totals.event == event) return totals;
  }
  return std::nullopt;
}

Event main_event(const Recording& recording) {
  const std::string name = property(recording, "event");
  return name.empty() ? Event::cpu : event_listed_as(name);
}

std::string recorded_name(const Recording& recording, Event event) {
  for (const std::string& name : listed_names(recording)) {
    if (event_listed_as(name) == event) return name;
  }
  return std::string(event_name(event));
}

Status check_view(const Recording& recording, const ViewOptions& view, std::string_view perf_name) {
  const std::optional<EventTotals> totals = totals_of(recording, view.event);
  const bool is_by_name = view.event == Event::perf && !perf_name.empty();
  // Why there are no deoptimizations is a caveat of their view.
  if (view.event != Event::deopt && (!totals || (is_by_name && totals->name != perf_name))) {
    std::string names;
    for (const EventTotals& each : recorded_events(recording)) names += (names.empty() ? "" : ", ") + each.name;
    if (deopt::capture_of(recording) == deopt::Capture::on) names += ", deopt";
    return Error{"has no event " + quote(is_by_name ? perf_name : event_name(view.event)) + "; it has " + names};
  }
  if (view.live && !has_lifetime(view.event)) {
    return Error{"would show " + recorded_name(recording, view.event) +
                 ", and --live is for allocations; add -e alloc or -e nativemem"};
  }
  if (view.live && !totals->tracks_live) {
    return Error{"did not track which allocations were freed; record again with the option 'live'"};
  }
  return kOk;
}

std::string other_views(const Recording& recording, const ViewOptions& view) {
  std::string text;
  const auto add = [&](const std::string& flags) { text += (text.empty() ? "-e " : ", -e ") + flags; };
  for (const EventTotals& each : recorded_events(recording)) {
    const bool is_shown = each.event == view.event;
    if (!is_shown || view.live) add(each.name);
    if (each.tracks_live && !(is_shown && view.live)) add(each.name + " --live");
  }
  return text;
}

void tie_to_event(Recording& recording, const std::string& message, Event event) {
  recording.properties[std::string(recording::kEventOfDegradation) + message] = event_name(event);
}

std::optional<Event> event_of(const Recording& recording, const recording::Degradation& degradation) {
  const std::string name = property(recording, std::string(recording::kEventOfDegradation) + degradation.message);
  for (uint8_t event = 0; event <= static_cast<uint8_t>(kLastEvent); ++event) {
    if (name == event_name(static_cast<Event>(event))) return static_cast<Event>(event);
  }
  return std::nullopt;
}

void mark_as_running(Recording& recording) {
  recording.properties["running"] = "yes";
}

bool is_running(const Recording& recording) {
  return !recording.ended && recording.properties.contains("running");
}

}  // namespace hotseam::output
