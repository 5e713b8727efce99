#include "output/page/stacks.hpp"

#include <algorithm>
#include <future>
#include <numeric>
#include <tuple>
#include <utility>

#include "output/page/json.hpp"

namespace hotseam::output::page {
namespace {

// Also moves `leaves`, which is by sample, to the new tree.
StackTree under_threads(const View& view, const std::vector<ViewSample>& samples, std::vector<uint32_t>& leaves) {
  std::vector<uint32_t> order(samples.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](uint32_t a, uint32_t b) { return samples[a].thread < samples[b].thread; });
  StackTree tree;
  std::vector<uint32_t> copies(view.stacks.size());
  std::vector<uint32_t> copied_for(view.stacks.size(), UINT32_MAX);
  std::vector<uint32_t> path;
  for (const uint32_t sample : order) {
    const uint32_t thread = samples[sample].thread;
    copies[StackTree::kRoot] = tree.child(StackTree::kRoot, view.threads[thread].frame);
    copied_for[StackTree::kRoot] = thread;
    for (uint32_t at = leaves[sample]; copied_for[at] != thread; at = view.stacks.parent(at)) path.push_back(at);
    for (; !path.empty(); path.pop_back()) {
      const uint32_t at = path.back();
      copies[at] = tree.child(copies[view.stacks.parent(at)], view.stacks.key(at));
      copied_for[at] = thread;
    }
    leaves[sample] = copies[leaves[sample]];
  }
  return tree;
}

// The nodes that lead to a leaf, in preorder from the root on. Also moves `leaves` to their places in that order.
std::vector<uint32_t> in_preorder(const StackTree& tree, std::vector<uint32_t>& leaves) {
  std::vector<uint32_t> sizes(tree.size());
  sizes[StackTree::kRoot] = 1;
  for (const uint32_t leaf : leaves) sizes[leaf] = 1;
  for (uint32_t node = tree.size() - 1; node != StackTree::kRoot; --node) {
    uint32_t& of_parent = sizes[tree.parent(node)];
    if (sizes[node] != 0) of_parent = std::max(of_parent, 1U) + sizes[node];
  }
  std::vector<uint32_t> nodes(sizes[StackTree::kRoot]);
  // From here on, a placed node's size gives way to the next free place below it, and at last to its own place.
  sizes[StackTree::kRoot] = 1;
  for (uint32_t node = 1; node < tree.size(); ++node) {
    if (sizes[node] == 0) continue;
    uint32_t& free_place = sizes[tree.parent(node)];
    const uint32_t place = std::exchange(free_place, free_place + sizes[node]);
    sizes[node] = place + 1;
    nodes[place] = node;
  }
  for (uint32_t place = 0; place < nodes.size(); ++place) sizes[nodes[place]] = place;
  for (uint32_t& leaf : leaves) leaf = sizes[leaf];
  return nodes;
}

// Which frames follow which. A frame has few callees, so a callee's rank among them is far shorter than its number.
class CallTable {
 public:
  static constexpr uint32_t kOfRoot = UINT32_MAX;

  uint32_t count(uint32_t caller, uint32_t callee) {
    const uint32_t slot = caller + 1;  // the root's is 0
    if (slot >= callers_.size()) callers_.resize(slot + 1);
    Caller& known = callers_[slot];
    if (known.node == StackTree::kRoot) known.node = calls_.child(StackTree::kRoot, caller);
    if (known.last_callee != callee) known = {known.node, callee, calls_.child(known.node, callee)};
    if (known.last_call >= counts_.size()) counts_.resize(known.last_call + 1);
    ++counts_[known.last_call];
    return known.last_call;
  }

  // Writes each frame's callees, the commonest first, and then the root's. Returns their ranks by call.
  std::vector<uint32_t> write(uint32_t frame_count, std::string& out) const {
    std::vector<std::vector<uint32_t>> by_caller(frame_count + 1);
    for (uint32_t call = 1; call < calls_.size(); ++call) {
      const uint32_t caller = calls_.parent(call);
      if (caller != StackTree::kRoot) by_caller[std::min(calls_.key(caller), frame_count)].push_back(call);
    }
    std::vector<uint32_t> ranks(calls_.size());
    for (std::vector<uint32_t>& calls : by_caller) {
      std::sort(calls.begin(), calls.end(),
                [&](uint32_t a, uint32_t b) { return std::tie(counts_[b], a) < std::tie(counts_[a], b); });
      put_number(out, calls.size());
      for (uint32_t rank = 0; rank < calls.size(); ++rank) {
        ranks[calls[rank]] = rank;
        put_number(out, calls_.key(calls[rank]));
      }
    }
    return ranks;
  }

 private:
  struct Caller {
    uint32_t node = StackTree::kRoot;
    uint32_t last_callee = kOfRoot;
    uint32_t last_call = 0;
  };

  StackTree calls_;  // of a caller and a callee
  std::vector<Caller> callers_;
  std::vector<uint32_t> counts_;
};

// The stacks in preorder, each as the call that it adds to its parent.
struct Links {
  CallTable calls;
  std::vector<uint32_t> of_stack;
  std::vector<std::pair<uint32_t, uint32_t>> closings;  // a stack, and how many end before it
};

Links links_of(const StackTree& tree, std::vector<uint32_t> nodes, FrameEncoder& frames) {
  constexpr size_t kFetchedAhead = 32;
  struct OpenNode {
    uint32_t node, frame;
  };
  Links links;
  std::vector<OpenNode> path{{StackTree::kRoot, CallTable::kOfRoot}};
  // Each node gives way to its call.
  for (uint32_t i = 1; i < nodes.size(); ++i) {
    if (i + kFetchedAhead < nodes.size()) tree.fetch_ahead(nodes[i + kFetchedAhead]);
    const size_t depth = path.size();
    while (path.back().node != tree.parent(nodes[i])) path.pop_back();
    if (path.size() != depth) links.closings.emplace_back(i, depth - path.size());
    const uint32_t caller = path.back().frame;
    path.push_back({nodes[i], frames.number_of(tree.key(nodes[i]))});
    nodes[i] = links.calls.count(caller, path.back().frame);
  }
  links.of_stack = std::move(nodes);
  return links;
}

Json links_json(const Links& links, uint32_t frame_count) {
  const auto& [calls, nodes, closings] = links;
  std::string callees;
  const std::vector<uint32_t> ranks = calls.write(frame_count, callees);
  std::string out;
  // Most stacks continue the one before them with its commonest callee.
  constexpr uint32_t kLongestRun = 8;
  uint32_t run = 0;
  auto closing = closings.begin();
  for (size_t i = 1; i < nodes.size(); ++i) {
    const uint32_t closed = closing != closings.end() && closing->first == i ? (closing++)->second : 0;
    const uint64_t step = uint64_t{ranks[nodes[i]]} * 2 + (closed == 0 ? 0 : 1);
    if (step == 0) ++run;
    if (run != 0 && (step != 0 || run == kLongestRun || i + 1 == nodes.size())) put_number(out, std::exchange(run, 0));
    if (step != 0) put_number(out, kLongestRun + step);
    if (closed != 0) put_number(out, closed);
  }
  return object_of({{"frameCount", frame_count},
                    {"callees", std::move(callees)},
                    {"stackCount", nodes.size()},
                    {"stacks", std::move(out)}});
}

std::vector<uint32_t> stacks_of(const std::vector<ViewSample>& samples) {
  std::vector<uint32_t> stacks(samples.size());
  std::ranges::transform(samples, stacks.begin(), &ViewSample::stack);
  return stacks;
}

}  // namespace

StackEncoder::StackEncoder(const View& view, const std::vector<ViewSample>& samples, const ViewOptions& options,
                           SourceTable* sources)
    : leaves_(stacks_of(samples)),
      threaded_(options.threads ? under_threads(view, samples, leaves_) : StackTree()),
      tree_(options.threads ? threaded_ : view.stacks),
      nodes_(in_preorder(tree_, leaves_)),
      frames_(view, options, sources) {
  for (const ViewSample& sample : samples) {
    if (sample.compile_task != kNoFrame) frames_.number_of(sample.compile_task);
  }
}

StackEncoder::Encoded StackEncoder::encode() && {
  const Links links = links_of(tree_, std::move(nodes_), frames_);
  std::future<Json> encoded = std::async(links_json, std::cref(links), frames_.count());
  return {std::move(frames_).json(), encoded.get()};
}

}  // namespace hotseam::output::page
