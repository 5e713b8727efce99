#include "agent/run/available_events.hpp"

#include <algorithm>
#include "agent/events/event_source.hpp"
#include "options/events.hpp"

namespace hotseam::agent {
namespace {

Status check_alone(JavaVM* vm, Options options, Event event, int signal) {
  for (const Event other : options.sampling.events.sampled()) {
    if (other != event) options.sampling.events.remove(other);
  }
  const Result<ClockKind> kind = check_sampling(vm, options, signal);
  return kind ? kOk : Status(kind.error());
}

}  // namespace

Result<ClockKind> check_sampling(JavaVM* vm, const Options& options, int signal) {
  for (const auto& source : make_event_sources(options)) {
    if (const Status able = source->check(vm, options); !able) return able.error();
  }
  return choose_clock_kind(options.sampling, signal);
}

Result<std::string> reduce_to_available(JavaVM* vm, Options& options, int signal) {
  SamplingOptions& sampling = options.sampling;
  std::string causes;
  for (const Event event : sampling.events.sampled()) {
    const Status able = check_alone(vm, options, event, signal);
    if (able) continue;
    causes += (causes.empty() ? "" : ". ") + able.error().message;
    if (event != Event::cpu) {
      sampling.events.remove(event);
      continue;
    }
    // Some clock is always there.
    sampling.clock = CpuClock::best;
    sampling.user_time_only = false;
  }
  const std::vector<Event> left = sampling.events.sampled();
  if (left.empty()) return Error{causes};
  if (!sampling.events.has(source_of(options.view.event))) options.view.event = left.front();
  sampling.events.tracks_live &= std::ranges::any_of(left, has_lifetime);
  options.view.live &= has_lifetime(options.view.event);
  return causes + ". The run goes on without that, " + describe_sampling(sampling);
}

}  // namespace hotseam::agent
