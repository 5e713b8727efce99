#include "analysis/jit/running.hpp"

#include "base/index_table.hpp"
#include "base/thread_states.hpp"

namespace hotseam::jit {

RunningStacks running_stacks(const Profile& profile) {
  RunningStacks stacks{running_event(profile.run)};
  const std::optional<recording::Word> running = profile.labels.find_word(std::string(kRunningState));
  IndexTable places;
  for (const Sample& sample : profile.samples) {
    if (sample.event != stacks.event || (sample.event == Event::wall && profile.leaf_of(sample) != running)) continue;
    stacks.whole += sample.count;
    if (sample.stack == StackTree::kRoot) continue;
    const uint32_t place = places.put(sample.stack, stacks.by_node.size());
    if (place == stacks.by_node.size()) stacks.by_node.emplace_back(sample.stack, RunningStack{});
    stacks.by_node[place].second.add({sample.count, sample.time_ns, sample.time_ns});
  }
  return stacks;
}

}  // namespace hotseam::jit
