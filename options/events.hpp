// Which events a run records and shows. These options depend on one another, so they are read together.
#pragma once

#include <map>
#include <span>

#include "options/table.hpp"

namespace hotseam {

// An event as event= names it: also by a CPU clock's name or a perf event's.
std::optional<Event> event_named(std::string_view name);

// Whether its samples are allocations, which may be freed.
constexpr bool has_lifetime(Event event) {
  return event == Event::alloc || event == Event::nativemem;
}

// Reads event=, interval=, live and the events' own options from `given`, in whatever order they come.
Status apply_event_options(Options& options, std::span<const GivenOption> given, Purpose purpose);

// What only the agent can tell, which knows that a command starts a run, or what the run records.
Status check_events_for_start(const Options& options);
Status check_view_is_recorded(const Options& options);

bool records(const SamplingOptions& sampling, Event event);

// The events that are sampled, which leaves out deopt.
std::vector<Event> sampled_events(const SamplingOptions& sampling);

// "alloc", or a perf event's own name.
std::string name_of(const SamplingOptions& sampling, Event event);

// "sampling every 10 ms" for CPU alone, else "sampling cpu every 10 ms, alloc every 512 KiB".
std::string describe_sampling(const SamplingOptions& sampling);

// What a recording keeps about its events: "event", "events", "live" and "NAME.interval".
std::map<std::string, std::string> event_properties(const Options& options);

}  // namespace hotseam
