#pragma once

#include "agent/clocks/clock_kind.hpp"

namespace hotseam::agent {

// Opens and closes the perf events and timers that signal a thread. One thread at a time may use it.
class SignalSources {
 public:
  // All but `missed_by_ticks` count threads.
  struct Counts {
    uint64_t on_timers = 0;  // though perf_event is in use
    uint64_t unwatched = 0;  // with no clock at all
    uint64_t uncounted = 0;  // with no counter
    uint64_t without_ring = 0;
    uint64_t without_room = 0;     // on their stack, for a signal
    uint64_t missed_by_ticks = 0;  // intervals that no tick met, and that were added to other samples
  };

  SignalSources(Sampler& sampler, const ClockKind& kind, Counts& counts)
      : sampler_(sampler), kind_(kind), counts_(counts) {}

  // Marks a slot as having no timer and no perf event.
  static void clear(ThreadClock& clock);
  // The slot's tid and account must be set.
  void start(uint16_t slot, int64_t cpu_ns);
  // False if nothing could be made to signal the thread.
  bool ask_for_wall_sample(uint16_t slot);
  void stop(uint16_t slot);

 private:
  void start_cpu_clock(uint16_t slot, int64_t cpu_ns);
  void start_perf_event(uint16_t slot, int64_t cpu_ns, int64_t first_period_ns);
  void start_without_descriptor(uint16_t slot, UniqueFd fd);
  bool open_counter(uint16_t slot, PerfCounter& counter, const PerfRequest& request);
  unwind::Address ring_for(const UniqueFd& fd);

  Sampler& sampler_;
  const ClockKind& kind_;
  Counts& counts_;
  size_t mappings_ = 0;
};

// The length of the kernel's tick.
int64_t tick_ns();
// Under gVisor a thread's CPU clock moves in steps, which clock_getres does not tell. A timer that is set for less than
// a step comes no sooner, and gVisor spins on it for as long as the thread sleeps.
int64_t cpu_clock_step_ns();

}  // namespace hotseam::agent
