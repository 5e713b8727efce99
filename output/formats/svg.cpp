// A profile as a static flame graph, coloured like the page.
#include <algorithm>

#include "base/figures.hpp"
#include "output/formats/flame_svg.hpp"
#include "output/words/colours.hpp"
#include "output/words/label_forms.hpp"
#include "output/writer.hpp"
#include "profile/call_tree.hpp"
#include "profile/names.hpp"
#include "profile/running_nodes.hpp"

namespace hotseam::output {
namespace {

constexpr uint32_t kRootColour = 0xe9ebee;

// By node: of the frames that were merged into it, the heaviest one of the heaviest kind.
std::vector<uint32_t> typical_frames(const View& view, const CallTree& tree) {
  const std::vector<uint64_t> totals = tree.unmerged.totals(tree.unmerged_self);
  std::vector<uint32_t> typical(tree.nodes.size());
  std::vector<uint64_t> heaviest_kind(tree.nodes.size());
  for (size_t kind = 0; kind < kKindNames.size(); ++kind) {
    std::vector<uint64_t> sums(tree.nodes.size());
    std::vector<uint32_t> heaviest(tree.nodes.size());  // in `unmerged`
    for (uint32_t part = 1; part < tree.unmerged.size(); ++part) {
      if (static_cast<size_t>(view.frames[tree.unmerged.key(part)].kind) != kind) continue;
      const uint32_t node = tree.merged_into[part];
      if (sums[node] == 0 || totals[part] > totals[heaviest[node]]) heaviest[node] = part;
      sums[node] += totals[part];
      if (sums[node] <= heaviest_kind[node]) continue;
      heaviest_kind[node] = sums[node];
      typical[node] = tree.unmerged.key(heaviest[node]);
    }
  }
  return typical;
}

std::vector<SvgKey> legend_of(const View& view, const std::vector<uint32_t>& typical) {
  std::array<bool, kColours.size()> is_used{};
  for (size_t node = 1; node < typical.size(); ++node) {
    const Frame& frame = view.frames[typical[node]];
    is_used[colour_of(frame, view.functions[frame.function])] = true;
  }
  std::vector<SvgKey> legend;
  for (size_t colour = 0; colour < is_used.size(); ++colour) {
    if (is_used[colour]) legend.push_back({kColours[colour].rgb, std::string(kColours[colour].text)});
  }
  return legend;
}

}  // namespace

bool write_svg(const Request& request, const TextSink& sink) {
  const ShownEvent shown(request, Format::svg);
  const View& view = shown.view;
  const ViewOptions& options = request.options;
  const CallTree tree = build_call_tree(view, shown.selection, options);
  const std::vector<uint32_t> typical = typical_frames(view, tree);
  const std::vector<uint32_t> running =
      running_nodes(tree.nodes, options.reverse, [&](uint32_t node) { return view.frames[typical[node]].kind; });
  std::vector<uint64_t> self = tree.self;
  for (uint32_t node = 1; node < running.size(); ++node) {
    if (running[node] != node) self[running[node]] += tree.self[node];
  }
  SvgGraph graph{.nodes = tree.nodes, .totals = tree.nodes.totals(tree.self), .legend = legend_of(view, typical)};
  graph.describe = [&](uint64_t count) {
    const Measure& measure = view.measure;
    std::string text = measure.format(count, options.total);
    // Times and sizes come with their unit.
    if (text.back() >= '0' && text.back() <= '9') {
      const std::string_view name = measure.amount_name(options.total);
      text += " " + std::string(text == "1" && name == measure.many ? measure.one : name);
    }
    return text + " (" + format_share(count, shown.selection.count) + ")";
  };
  graph.box = [&](uint32_t node) {
    if (node == StackTree::kRoot) return SvgBox{{"all"}, "all\n" + graph.describe(shown.selection.count), kRootColour};
    const Frame& frame = view.frames[typical[node]];
    const auto kind = static_cast<size_t>(frame.kind);
    SvgBox box{.labels = label_forms(view, frame, options),
               .colour = kColours[colour_of(frame, view.functions[frame.function])].rgb};
    std::string figures = graph.describe(graph.totals[node]);
    if (!options.reverse) {
      if (self[node] != 0) figures += ", self " + graph.describe(self[node]);
    } else if (running[node] == node) {
      figures = "self " + figures;
    } else if (running[node] != StackTree::kRoot) {
      figures += " of the self of " + frame_label(view, view.frames[typical[running[node]]], options);
    }
    box.tooltip = box.labels.front() + "\n" + figures;
    box.tooltip += "\n" + std::string(kKindNames[kind].text);
    if (frame.line != 0 && !options.lines) box.tooltip += "; hot line: " + source_position(view, frame);
    return box;
  };
  return sink(draw_svg(graph, shown.overview, options));
}

}  // namespace hotseam::output
