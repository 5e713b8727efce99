#include "agent/run/available_events.hpp"

#include "agent/events/event_source.hpp"
#include "options/events.hpp"

namespace hotseam::agent {
namespace {

void leave_out(SamplingOptions& sampling, Event event) {
  if (event == Event::cpu) sampling.samples_cpu = false;
  if (event == Event::wall) sampling.wall_ns.reset();
  if (event == Event::alloc) sampling.alloc_bytes.reset();
  if (event == Event::lock) sampling.lock_ns.reset();
  if (event == Event::nativemem) sampling.nativemem_bytes.reset();
  if (event == Event::perf) sampling.perf_event.clear();
}

Status check_alone(JavaVM* vm, Options options, Event event, int signal) {
  for (const Event other : sampled_events(options.sampling)) {
    if (other != event) leave_out(options.sampling, other);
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
  for (const Event event : sampled_events(sampling)) {
    const Status able = check_alone(vm, options, event, signal);
    if (able) continue;
    causes += (causes.empty() ? "" : ". ") + able.error().message;
    if (event != Event::cpu) {
      leave_out(sampling, event);
      continue;
    }
    // Some clock is always there.
    sampling.clock = CpuClock::best;
    sampling.user_time_only = false;
  }
  const std::vector<Event> left = sampled_events(sampling);
  if (left.empty()) return Error{causes};
  if (!records(sampling, options.view.event)) options.view.event = left.front();
  sampling.tracks_live &= sampling.alloc_bytes || sampling.nativemem_bytes;
  options.view.live &= has_lifetime(options.view.event);
  return causes + ". The run goes on without that, " + describe_sampling(sampling);
}

}  // namespace hotseam::agent
