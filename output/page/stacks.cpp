#include "output/page/stacks.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "output/page/call_table.hpp"
#include "output/page/json.hpp"

namespace hotseam::output::page {
namespace {

ThreadedStacks under_threads(const View& view, const ViewSamples& samples) {
  std::vector<uint32_t> order(samples.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](uint32_t a, uint32_t b) { return samples[a].thread < samples[b].thread; });
  StackTree tree;
  std::vector<uint32_t> leaves(samples.size());
  std::vector<uint32_t> copies(view.stacks.size());
  std::vector<uint32_t> copied_for(view.stacks.size(), UINT32_MAX);
  std::vector<uint32_t> path;
  for (const uint32_t sample : order) {
    const uint32_t thread = samples[sample].thread;
    copies[StackTree::kRoot] = tree.child(StackTree::kRoot, view.threads[thread].frame);
    copied_for[StackTree::kRoot] = thread;
    for (uint32_t at = samples[sample].stack; copied_for[at] != thread; at = view.stacks.parent(at)) path.push_back(at);
    for (; !path.empty(); path.pop_back()) {
      const uint32_t at = path.back();
      copies[at] = tree.child(copies[view.stacks.parent(at)], view.stacks.key(at));
      copied_for[at] = thread;
    }
    leaves[sample] = copies[samples[sample].stack];
  }
  tree.forget_branches();
  return {std::move(tree), std::move(leaves)};
}

// The stacks in preorder, each as the call that it adds to its parent. Gives `places` their numbers in that order.
Json links_json(const Subtree& stacks, const std::vector<uint32_t>& frame_numbers, uint32_t frame_count,
                NumberMap& places) {
  // Most stacks continue the one before them with the callee that its frame had last time.
  constexpr uint32_t kLongestRun = 8;
  uint32_t run = 0;
  CallTable calls(frame_count);
  std::string out;
  out.reserve(2 * size_t{stacks.size()});
  std::vector<uint32_t> path{frame_count};
  uint32_t last_depth = 0;
  uint32_t place = 0;
  stacks.walk([&](uint32_t node, uint32_t frame, uint32_t depth) {
    places.set_if_member(node, ++place);
    if (depth == path.size()) path.emplace_back();
    path[depth] = frame_numbers[frame];
    const uint32_t closed = std::exchange(last_depth, depth) + 1 - depth;
    const uint64_t step = uint64_t{calls.code_of(path[depth - 1], path[depth])} * 2 + (closed == 0 ? 0 : 1);
    if (step == 0) ++run;
    if (run != 0 && (step != 0 || run == kLongestRun)) put_number(out, std::exchange(run, 0));
    if (step != 0) put_number(out, kLongestRun + step);
    if (closed != 0) put_number(out, closed);
  });
  if (run != 0) put_number(out, run);
  return object_of({{"frameCount", frame_count},
                    {"callees", std::move(calls).encode()},
                    {"stackCount", place + 1},
                    {"stacks", std::move(out)}});
}

}  // namespace

StackEncoder::StackEncoder(const View& view, const ViewSamples& samples, const ViewOptions& options,
                           SourceTable* sources)
    : samples_(samples), frames_(view, options, sources) {
  if (options.threads) threaded_ = under_threads(view, samples);
  const StackTree& tree = threaded_ ? threaded_->tree : view.stacks;
  NumberSet ends(tree.size());
  for (size_t sample = 0; sample < samples.size(); ++sample) {
    ends.add(leaf_of(sample));
    // Samples name these, so they get the short numbers.
    if (const uint32_t task = samples[sample].compile_task; task != kNoFrame) frames_.add(task);
  }
  const Subtree& used = used_.emplace(tree, ends);
  PackedTable<uint32_t> frames;
  for (uint32_t frame = 0; frame < used.key_limit(); ++frame) {
    if (used.has_key(frame)) frames.push_back(frame);
  }
  // So a function's texts stay in the cache while its frames are written.
  frames.sort_by([&](uint32_t frame) { return view.frames[frame].function; });
  for (const uint32_t frame : frames) frames_.add(frame);
  ends_ = std::move(ends);
}

StackEncoder::Links StackEncoder::links() {
  NumberMap places(std::move(ends_));
  Links links{links_json(used_.value(), frames_.numbers(), frames_.count(), places)};
  used_.reset();
  for (size_t sample = 0; sample < samples_.size(); ++sample) links.of_samples.push_back(places.of(leaf_of(sample)));
  return links;
}

}  // namespace hotseam::output::page
