#include <algorithm>

#include "analysis/diff/judge.hpp"
#include "analysis/diff/parts.hpp"
#include "analysis/diff/tallies.hpp"
#include "profile/call_tree.hpp"

namespace hotseam::diff {
namespace {

void add_frames(View& shared, const View& view, const FrameSpellings& labels, const std::vector<uint32_t>& places,
                bool keeps_lines) {
  const auto first_file = static_cast<uint32_t>(shared.files.size());
  shared.files.insert(shared.files.end(), view.files.begin(), view.files.end());
  for (size_t i = 0; i < view.frames.size(); ++i) {
    Frame frame = view.frames[i];
    const uint32_t place = places[labels.of_frame[i]];
    shared.functions[place] = view.functions[frame.function];
    frame.function = place;
    if (frame.file != 0) frame.file += first_file;
    if (!keeps_lines) frame.line = 0;
    shared.frames[place] = frame;
  }
}

// Returns the node of each observation.
std::vector<uint32_t> add_stacks(StackTree& nodes, const CallTree& tree, const std::vector<uint32_t>& shared_labels) {
  std::vector<uint32_t> shared_nodes(tree.nodes.size());
  for (uint32_t node = 1; node < tree.nodes.size(); ++node) {
    shared_nodes[node] = nodes.child(shared_nodes[tree.nodes.parent(node)], shared_labels[tree.nodes.key(node)]);
  }
  std::vector<uint32_t> ends;
  ends.reserve(tree.entry_nodes.size());
  for (const uint32_t node : tree.entry_nodes) ends.push_back(shared_nodes[tree.merged_into[node]]);
  return ends;
}

Both<std::vector<uint32_t>> merge_trees(Graph& graph, const Both<Side>& sides, const ViewOptions& options) {
  const Both<CallTree> trees{build_call_tree(sides[0].view, sides[0].selection, options),
                             build_call_tree(sides[1].view, sides[1].selection, options)};
  SharedNames labels = share_names(trees[0].labels.texts, trees[1].labels.texts);
  graph.labels = std::move(labels.texts);
  graph.view.measure = sides[1].view.measure;
  graph.view.functions.resize(graph.labels.size());
  graph.view.frames.resize(graph.labels.size());
  Both<std::vector<uint32_t>> ends;
  for (size_t side = 0; side < 2; ++side) {
    add_frames(graph.view, sides[side].view, trees[side].labels, labels.of_text[side], options.lines);
    ends[side] = add_stacks(graph.view.stacks, trees[side], labels.of_text[side]);
  }
  return ends;
}

// A frame that has just the samples of its only child is the same test again, and most frames are such.
size_t count_tests(const StackTree& nodes, std::vector<double> samples) {
  std::vector<double> largest_child(nodes.size());
  size_t tests = 1;  // the root
  for (uint32_t node = nodes.size() - 1; node != StackTree::kRoot; --node) {
    if (Judge::is_testable(samples[node]) && samples[node] > largest_child[node]) ++tests;
    samples[nodes.parent(node)] += samples[node];
    largest_child[nodes.parent(node)] = std::max(largest_child[nodes.parent(node)], samples[node]);
  }
  return tests;
}

}  // namespace

void add_graph(Comparison& comparison, const Both<Side>& sides, const ViewOptions& options) {
  Graph& graph = comparison.graph;
  const Both<std::vector<uint32_t>> ends = merge_trees(graph, sides, options);
  const StackTree& nodes = graph.view.stacks;
  graph.self.resize(nodes.size());
  std::vector<double> own_samples(nodes.size());
  for (size_t side = 0; side < 2; ++side) {
    for (size_t i = 0; i < ends[side].size(); ++i) {
      graph.self[ends[side][i]][side] += sides[side].observations[i].amount;
      own_samples[ends[side][i]] += sides[side].observations[i].samples;
    }
  }

  const Judge judge(sides, comparison);
  const NoiseTest test = Judge::test_for_family(count_tests(nodes, std::move(own_samples)));
  graph.changes.resize(nodes.size());
  graph.changes[StackTree::kRoot] = judge.judge({sides[0].all, sides[1].all}, test);
  TreeTallier(nodes, sides, ends)
      .walk([](uint32_t) {},
            [&](uint32_t node, const Both<Tally>& tallies) { graph.changes[node] = judge.judge(tallies, test); });
}

}  // namespace hotseam::diff
