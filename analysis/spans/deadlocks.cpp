#include "analysis/spans/deadlocks.hpp"

#include "analysis/spans/culprits.hpp"
#include "base/thread_states.hpp"
#include "base/units.hpp"

namespace hotseam::spans {

std::vector<Deadlock> find_deadlocks(const Profile& profile) {
  // Threads that try a lock for a limited time may form a cycle, and leave it.
  constexpr uint64_t kShortestNs = 100 * kMillisecond;
  constexpr uint64_t kLongestGapNs = 5 * kSecond;
  const std::optional<recording::Word> key = profile.labels.find_word(std::string(kDeadlockKey));
  if (!key) return {};
  // A blocked thread wakes now and then to try its lock, so any one sample may lack its stack.
  struct Seen {
    Sample last;
    StackWeights stacks;
  };
  struct Cycle {
    std::map<std::pair<uint32_t, uint64_t>, Seen> members;  // by thread or virtual thread
    uint64_t first_ns = 0;
    uint64_t last_ns = 0;
  };
  const auto number_under = [&](const Sample& sample, recording::Word word) {
    const recording::Label* label = profile.labels.find(sample.labels, word);
    return label != nullptr ? label->number : 0;
  };
  std::map<std::pair<uint64_t, uint64_t>, Cycle> cycles;  // by process and number
  for (const Sample& sample : profile.samples) {
    const uint64_t number = kind_of(sample.event).source ? number_under(sample, *key) : 0;
    if (number == 0) continue;
    Cycle& cycle = cycles[{number_under(sample, recording::Labels::kProcess), number}];
    const bool was_brief =
        cycle.last_ns - cycle.first_ns < kShortestNs && sample.time_ns > cycle.last_ns + kLongestGapNs;
    if (cycle.members.empty() || was_brief) cycle = {.first_ns = sample.time_ns};
    cycle.last_ns = std::max(cycle.last_ns, sample.time_ns);
    const uint64_t virtual_id = number_under(sample, recording::Labels::kVirtualThread);
    Seen& seen = cycle.members[{virtual_id != 0 ? 0 : sample.thread, virtual_id}];
    seen.last = sample;
    seen.stacks[sample.stack] += static_cast<double>(sample.amount);
  }
  std::vector<Deadlock> all;
  CodePaths paths(profile);
  for (const auto& [number, cycle] : cycles) {
    if (cycle.members.size() < 2 || cycle.last_ns - cycle.first_ns < kShortestNs) continue;
    Deadlock& deadlock = all.emplace_back(Deadlock{{}, cycle.first_ns, cycle.last_ns});
    for (const auto& [thread, seen] : cycle.members) {
      deadlock.members.push_back({thread_name_of(profile, seen.last), profile.labels.text(profile.leaf_of(seen.last)),
                                  paths.dominant(seen.stacks)});
    }
  }
  return all;
}

}  // namespace hotseam::spans
