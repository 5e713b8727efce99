// The samples that tell which code was running.
#pragma once

#include <algorithm>

#include "profile/profile.hpp"

namespace hotseam::jit {

// The main event if it is of running code, and otherwise CPU time.
inline Event running_event(const RunInfo& run) {
  const bool only_wall = run.main_event == Event::wall && !run.events.has(Event::cpu);
  return run.main_event == Event::perf || only_wall ? run.main_event : Event::cpu;
}

struct RunningStack {
  uint64_t samples = 0;
  uint64_t first_ns = UINT64_MAX;
  uint64_t last_ns = 0;

  void add(const RunningStack& more) {
    *this = {samples + more.samples, std::min(first_ns, more.first_ns), std::max(last_ns, more.last_ns)};
  }
};

struct RunningStacks {
  Event event = Event::cpu;
  uint64_t whole = 0;
  std::vector<std::pair<uint32_t, RunningStack>> by_node;
};
RunningStacks running_stacks(const Profile& profile);

}  // namespace hotseam::jit
