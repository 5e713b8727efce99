#include "agent/clocks/clock_kind.hpp"

#include <unistd.h>

#include "base/thread_id.hpp"
#include "base/units.hpp"

namespace hotseam::agent {
namespace {

Result<ClockKind> choose_cpu_clock(const SamplingOptions& options, int signal) {
  if (options.clock == CpuClock::timer) {
    if (options.user_time_only) {
      return Error{"option 'alluser' needs perf_event; remove it, or use 'event=cpu'", Error::Kind::mistaken_option};
    }
    return ClockKind{signal, false, false, "CPU timers"};
  }
  if (options.clock == CpuClock::cheapest && !options.user_time_only) {
    return ClockKind{signal, false, false, "CPU timers; event=cpu has a finer clock"};
  }
  ClockKind perf{signal, true, options.user_time_only, "perf_event, and ticks for kernel time"};
  perf.signals_in_kernel = options.clock == CpuClock::perf_event && !options.user_time_only;
  if (perf.signals_in_kernel) perf.description = "perf_event";
  if (perf.user_time_only) perf.description = "perf_event, user mode only";
  if (open_perf_event(perf.signalling_event(kSecond), own_tid())) return perf;

  const std::string refusal = system_error("the kernel refuses perf events").message;
  if (options.clock == CpuClock::perf_event || options.user_time_only) {
    return Error{refusal + "; use 'event=cpu' without 'alluser', or set kernel.perf_event_paranoid to 1"};
  }
  return ClockKind{signal, false, false, "CPU timers (" + refusal + ")"};
}

ClockKind without_cpu_samples(const SamplingOptions& options, int signal) {
  ClockKind kind{signal, false, false, "none", false};
  // These ask running threads for their stacks.
  const RecordedEvents& events = options.events;
  const bool asks = events.has(Event::wall) || events.has(Event::lock) || events.has(Event::safepoint);
  kind.uses_perf_event = asks && open_perf_event(kind.signalling_event(kSecond), own_tid());
  return kind;
}

void choose_kernel_frames(ClockKind& kind) {
  const PerfRequest chains = ClockKind::kernel_chain_event(kSecond);
  const bool clock_sees_kernel =
      kind.samples_cpu && kind.uses_perf_event && !kind.user_time_only && open_perf_event(chains, own_tid());
  const bool counter_sees_kernel = kind.named.kind != nullptr && !kind.named.user_mode_only;
  std::string obstacle = "they need perf_event with kernel.perf_event_paranoid at 1 or less, and no 'alluser'";
  if (clock_sees_kernel || counter_sees_kernel) {
    obstacle = obstacle_to_kernel_frames(clock_sees_kernel ? chains : kind.named);
  }
  kind.has_kernel_frames = clock_sees_kernel && obstacle.empty();
  kind.named.with_kernel_frames = counter_sees_kernel && obstacle.empty();
  kind.kernel_frames = obstacle.empty() ? "on" : "off: " + obstacle;
  if (obstacle.empty() && kind.samples_cpu && !clock_sees_kernel) kind.kernel_frames += ", but not for CPU timers";
  if (kind.named.kind != nullptr && !counter_sees_kernel) {
    kind.kernel_frames += "; " + std::string(kind.named.kind->name) + " are counted in user mode only";
  }
}

}  // namespace

Result<ClockKind> choose_clock_kind(const SamplingOptions& options, int signal) {
  Result<ClockKind> kind =
      options.events.has(Event::cpu) ? choose_cpu_clock(options, signal) : without_cpu_samples(options, signal);
  if (!kind) return kind;
  if (options.events.has(Event::perf)) {
    const Result<PerfRequest> named = choose_named_event(options.events.perf_name, options.events.interval(Event::perf),
                                                         options.user_time_only, signal);
    if (!named) return named.error();
    kind->named = *named;
  }
  kind->asks_by_perf_event = kind->uses_perf_event || (options.clock == CpuClock::cheapest &&
                                                       open_perf_event(kind->signalling_event(kSecond), own_tid()));
  choose_kernel_frames(*kind);
  return kind;
}

}  // namespace hotseam::agent
