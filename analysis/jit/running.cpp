#include "analysis/jit/running.hpp"

#include "base/index_table.hpp"

namespace hotseam::jit {

RunningStacks running_stacks(const Profile& profile) {
  RunningStacks stacks{running_event(profile.run)};
  IndexTable places;
  stacks.whole = for_each_running(profile, [&](const Sample& sample) {
    const uint32_t place = places.put(sample.stack, stacks.by_node.size());
    if (place == stacks.by_node.size()) stacks.by_node.emplace_back(sample.stack, RunningStack{});
    stacks.by_node[place].second.add({sample.count, sample.time_ns, sample.time_ns});
  });
  return stacks;
}

}  // namespace hotseam::jit
