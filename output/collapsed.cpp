#include "output/collapsed.hpp"

#include <algorithm>
#include <utility>

#include "output/call_tree.hpp"
#include "output/figures.hpp"

namespace hotseam::output {
namespace {

// Calls visit(node, "root;caller;leaf") for each node that has samples, in order.
template <class Visit>
void walk_stacks(const CallTree& tree, Visit visit) {
  const auto label = [&](uint32_t node) -> const std::string& { return tree.labels.texts[tree.nodes.key(node)]; };
  std::string path;  // with a ; after each frame
  tree.nodes.walk(
      [&](uint32_t node) {
        path += label(node);
        if (tree.self[node] != 0) visit(node, path);
        path += ';';
      },
      [&](uint32_t node) { path.resize(path.size() - label(node).size() - 1); });
}

// A million samples give a gigabyte, which a growing string would copy and hold twice.
size_t room_for_lines(const CallTree& tree) {
  std::vector<size_t> path_sizes(tree.nodes.size());
  size_t size = 0;
  for (uint32_t node = 1; node < tree.nodes.size(); ++node) {
    path_sizes[node] = path_sizes[tree.nodes.parent(node)] + tree.labels.texts[tree.nodes.key(node)].size() + 1;
    if (tree.self[node] != 0) size += path_sizes[node] + sizeof "18446744073709551615.\n";
  }
  return size;
}

// The threads share one tree, since a copy of its stack for each of a million virtual threads would take gigabytes.
std::string write_by_thread(const CallTree& tree, const Profile& profile, const Selection& selection, uint64_t unit) {
  std::vector<std::string> paths;
  std::vector<uint32_t> path_of_node(tree.nodes.size());
  walk_stacks(tree, [&](uint32_t node, const std::string& path) {
    path_of_node[node] = paths.size();
    paths.push_back(path);
  });

  std::vector<std::pair<std::pair<uint32_t, uint32_t>, uint64_t>> lines;  // the thread's label, the path and a count
  size_t size = 0;
  for (size_t i = 0; i < selection.entries.size(); ++i) {
    const Selection::Entry& entry = selection.entries[i];
    const uint32_t thread = tree.labels.of_frame[profile.threads[entry.thread].frame];
    const uint32_t path = path_of_node[tree.merged_into[tree.entry_nodes[i]]];
    lines.push_back({{thread, path}, entry.count});
    size += tree.labels.texts[thread].size() + paths[path].size() + sizeof "; 1000000000\n";
  }
  std::sort(lines.begin(), lines.end());

  std::string out;
  out.reserve(size);
  uint64_t count = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    count += lines[i].second;
    if (i + 1 < lines.size() && lines[i + 1].first == lines[i].first) continue;
    const auto [thread, path] = lines[i].first;
    out.append(tree.labels.texts[thread]).append(";").append(paths[path]);
    out.append(" " + format_decimal(std::exchange(count, 0) * unit, profile.measure.decimals) + "\n");
  }
  return out;
}

}  // namespace

std::string write_collapsed(const Profile& profile, const Selection& selection, const ViewOptions& view) {
  ViewOptions without_threads = view;
  without_threads.threads = false;
  const CallTree tree = build_call_tree(profile, selection, without_threads);
  const uint64_t unit = profile.measure.amount(1, view.total);
  if (view.threads) return write_by_thread(tree, profile, selection, unit);

  std::string out;
  out.reserve(room_for_lines(tree));
  walk_stacks(tree, [&](uint32_t node, const std::string& path) {
    out.append(path).append(" " + format_decimal(tree.self[node] * unit, profile.measure.decimals) + "\n");
  });
  return out;
}

}  // namespace hotseam::output
