#include "output/collapsed.hpp"

#include "output/call_tree.hpp"

namespace hotseam::output {

std::string write_collapsed(const Profile& profile, const Selection& selection, const ViewOptions& view) {
  const CallTree tree = build_call_tree(profile, selection, view);
  const auto label = [&](uint32_t node) -> const std::string& { return tree.labels.texts[tree.nodes.key(node)]; };
  const uint64_t unit = profile.measure.amount(1, view.total);

  std::string out;
  std::string path;  // with a ; after each frame
  tree.nodes.walk(
      [&](uint32_t node) {
        path += label(node);
        if (tree.self[node] != 0) out.append(path).append(" " + std::to_string(tree.self[node] * unit) + "\n");
        path += ';';
      },
      [&](uint32_t node) { path.resize(path.size() - label(node).size() - 1); });
  return out;
}

}  // namespace hotseam::output
