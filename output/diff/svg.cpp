#include <fmt/core.h>

#include <cmath>

#include "output/diff/wording.hpp"
#include "output/diff/writers.hpp"
#include "output/formats/flame_svg.hpp"
#include "output/formats/label_forms.hpp"

namespace hotseam::output::diff {
namespace {

// As in viewer/diff/diff.css, to which a test holds them.
constexpr uint32_t kMoreColour = 0xc2410c;
constexpr uint32_t kMaybeMoreColour = 0xf5b878;
constexpr uint32_t kNoiseColour = 0xdcdcdc;
constexpr uint32_t kMaybeLessColour = 0x86bdf2;
constexpr uint32_t kLessColour = 0x1558b0;

uint32_t colour_of(const Comparison& comparison, const Change& change) {
  const double difference = comparison.difference(change);
  if (change.verdict >= Verdict::noise || std::abs(difference) <= 1e-9 * comparison.value(change, 0))
    return kNoiseColour;
  if (change.verdict == Verdict::changed) return difference > 0 ? kMoreColour : kLessColour;
  return difference > 0 ? kMaybeMoreColour : kMaybeLessColour;
}

std::string tooltip_of(const Comparison& comparison, const Change& change) {
  std::string text;
  for (size_t side = 0; side < 2; ++side) {
    text += fmt::format("\n{}: {}", kSideNames[side], value_text(comparison, comparison.value(change, side)));
    if (comparison.basis != Basis::absolute) text += " (" + amount_text(comparison, change.amounts[side]) + ")";
  }
  text += "\n" + verdict_text(comparison, change) + ": " + difference_text(comparison, change);
  return change.margin == 0 ? text : text + ", margin " + value_text(comparison, change.margin);
}

}  // namespace

std::string write_svg(const Comparison& comparison, const ViewOptions& view) {
  constexpr double kWholeWidth = 1e15;
  const Graph& graph = comparison.graph;
  const StackTree& nodes = graph.profile.stacks;
  const auto both = [&](const Both<double>& amounts) {
    return amounts[0] * comparison.sides[0].scale + amounts[1] * comparison.sides[1].scale;
  };
  const double whole = both(graph.changes[StackTree::kRoot].amounts);
  std::vector<uint64_t> widths;
  widths.reserve(nodes.size());
  for (const Both<double>& amounts : graph.self) widths.push_back(std::llround(both(amounts) / whole * kWholeWidth));

  formats::SvgGraph drawing{.nodes = nodes, .totals = nodes.totals(std::move(widths))};
  drawing.legend = {{kMoreColour, "more in B"},
                    {kMaybeMoreColour, "perhaps more"},
                    {kNoiseColour, "noise"},
                    {kMaybeLessColour, "perhaps less"},
                    {kLessColour, "less in B"}};
  drawing.describe = [&](uint64_t width) {
    return value_text(comparison, static_cast<double>(width) / kWholeWidth * whole / 2) + " on average";
  };
  drawing.box = [&](uint32_t node) {
    formats::SvgBox box{{"all"}, "", colour_of(comparison, graph.changes[node])};
    if (node != StackTree::kRoot) box.labels = formats::label_forms(graph.profile, graph.profile.top_frame(node), view);
    box.tooltip = box.labels.front() + tooltip_of(comparison, graph.changes[node]);
    return box;
  };

  Overview overview{.title = heading(comparison), .caveats = comparison.caveats};
  for (size_t side = 0; side < 2; ++side) {
    overview.facts.push_back({std::string(kSideNames[side]), amount_text(comparison, comparison.sides[side].amount)});
  }
  overview.facts.push_back({"Compared as", std::string(basis_text(comparison))});
  overview.facts.push_back({"Widths", "the mean of A and B"});
  overview.facts.push_back({"Not covered", "variation from run to run"});
  return formats::draw_svg(drawing, overview, view);
}

}  // namespace hotseam::output::diff
