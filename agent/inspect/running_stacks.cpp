#include "agent/inspect/running_stacks.hpp"

#include "agent/clocks/cpu_clocks.hpp"
#include "base/units.hpp"

namespace hotseam::agent {
namespace {

WaiterStack without_frames(WaiterStack thread) {
  thread.end = WalkEnd::whole;
  return thread;
}

}  // namespace

void RunningStacks::ask(const WaiterStack& thread, unwind::Address word, uint32_t expected, Receiver receiver) {
  auto& [states, probes] = sampler_.tables.probes;
  const auto tid = static_cast<int>(thread.tid);
  const auto take = [](std::atomic<int>& state, int from) {
    return state.compare_exchange_strong(from, StackProbe::kBeingSet);
  };
  const Key key{thread.tid, thread.virtual_thread, word};
  auto known = questions_.find(key);
  bool is_taken = known != questions_.end() && take(states[known->second.probe], tid);
  if (known == questions_.end()) {
    size_t free = 0;
    while (free < states.size() && (tid <= 0 || !take(states[free], StackProbe::kFree))) ++free;
    if (free == states.size()) return receiver(without_frames(thread));
    known = questions_.emplace(key, Question{free, monotonic_ns(), thread}).first;
    is_taken = true;
  }
  Question& question = known->second;
  question.receivers.push_back(std::move(receiver));
  if (!is_taken) return;
  probes[question.probe].word = word;
  probes[question.probe].expected = expected;
  states[question.probe] = tid;
  sampler_.clocks->ask_for_wall_sample(tid);
}

// True if its receivers have had their stack.
bool RunningStacks::settle(Question& question, bool must) {
  std::atomic<int>& state = sampler_.tables.probes.states[question.probe];
  const StackProbe& probe = sampler_.tables.probes.probes[question.probe];
  WaiterStack stack = without_frames(question.thread);
  auto asked = static_cast<int>(stack.tid);
  if (state == StackProbe::kAnswered) {
    // A carrier may have gone on to another thread.
    if (probe.virtual_thread == stack.virtual_thread) {
      stack.sites.assign(probe.sites.begin(), probe.sites.begin() + probe.site_count);
      stack.end = probe.end;
    }
    state = StackProbe::kFree;
  } else if (!must || !state.compare_exchange_strong(asked, StackProbe::kFree)) {
    return false;
  }
  for (const Receiver& receiver : question.receivers) receiver(stack);
  return true;
}

void RunningStacks::collect(bool all) {
  constexpr uint64_t kLongestWaitNs = 500 * kMillisecond;
  const uint64_t now_ns = monotonic_ns();
  for (auto entry = questions_.begin(); entry != questions_.end();) {
    const bool is_settled = settle(entry->second, all || now_ns - entry->second.asked_ns > kLongestWaitNs);
    entry = is_settled ? questions_.erase(entry) : std::next(entry);
  }
}

}  // namespace hotseam::agent
