// Which events a run records and shows. These options depend on one another, so they are read together.
#pragma once

#include <span>

#include "options/table.hpp"

namespace hotseam {

// An event as event= names it: also by a CPU clock's name or a perf event's.
std::optional<Event> event_named(std::string_view name);

// Reads event=, interval=, live and the events' own options from `given`, in whatever order they come.
Status apply_event_options(Options& options, std::span<const GivenOption> given, Purpose purpose);

// Checks that need the agent's state: whether the command starts a run, and which events the run records.
Status check_events_for_start(const Options& options);
Status check_view_is_recorded(const Options& options);

// "sampling every 10 ms" for CPU alone, else "sampling cpu every 10 ms, alloc every 512 KiB".
std::string describe_sampling(const SamplingOptions& sampling);

}  // namespace hotseam
