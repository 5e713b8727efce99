// The samples that tell which code was running.
#pragma once

#include <algorithm>

#include "base/thread_states.hpp"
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

// Calls visit(sample) for each that has a stack, and gives the count of them all.
template <class Visitor>
uint64_t for_each_running(const Profile& profile, Visitor visit) {
  const Event event = running_event(profile.run);
  const std::optional<recording::Word> running = profile.labels.find_word(std::string(kRunningState));
  uint64_t whole = 0;
  for (const Sample& sample : profile.samples) {
    if (sample.event != event || (event == Event::wall && profile.leaf_of(sample) != running)) continue;
    whole += sample.count;
    if (sample.stack != StackTree::kRoot) visit(sample);
  }
  return whole;
}

struct RunningStacks {
  Event event = Event::cpu;
  uint64_t whole = 0;
  std::vector<std::pair<uint32_t, RunningStack>> by_node;
};
RunningStacks running_stacks(const Profile& profile);

}  // namespace hotseam::jit
