#include <fmt/core.h>

#include <cmath>

#include "output/diff/wording.hpp"
#include "output/diff/writers.hpp"
#include "output/formats/flame_svg.hpp"
#include "output/words/label_forms.hpp"
#include "profile/running_nodes.hpp"

namespace hotseam::output::diff {
namespace {

// As in viewer/diff/diff.css, to which a test holds them.
constexpr uint32_t kMoreColour = 0xc2410c;
constexpr uint32_t kMaybeMoreColour = 0xf5b878;
constexpr uint32_t kNoiseColour = 0xdcdcdc;
constexpr uint32_t kMaybeLessColour = 0x86bdf2;
constexpr uint32_t kLessColour = 0x1558b0;
constexpr uint32_t kShareOnlyColour = 0x858585;

uint32_t colour_of(const Comparison& comparison, const Change& change) {
  const double difference = comparison.difference(change);
  const Verdict verdict = comparison.judgement(change).verdict;
  if (verdict >= Verdict::noise || std::abs(difference) <= 1e-9 * comparison.value(change, 0)) return kNoiseColour;
  if (verdict == Verdict::changed) return difference > 0 ? kMoreColour : kLessColour;
  const bool amount_differs = difference * (change.amounts[1] - change.amounts[0]) <= 0;
  if (verdict <= Verdict::follows || (comparison.basis == Basis::share && amount_differs)) return kShareOnlyColour;
  return difference > 0 ? kMaybeMoreColour : kMaybeLessColour;
}

// "12.00% (1.20 s)"
std::string figures_of(const Comparison& comparison, const Change& change, size_t side) {
  std::string others;
  for (const Basis basis : {Basis::absolute, Basis::share}) {
    if (basis != comparison.basis) others += (others.empty() ? "" : ", ") + side_text(comparison, change, side, basis);
  }
  return fmt::format("{} ({})", side_text(comparison, change, side, comparison.basis), others);
}

std::string tooltip_of(const Comparison& comparison, const Change& change) {
  const float margin = comparison.judgement(change).margin;
  return fmt::format("\nA: {}\nB: {}\n{}: {}{}", figures_of(comparison, change, 0), figures_of(comparison, change, 1),
                     verdict_text(comparison, change), difference_text(comparison, change),
                     margin == 0 ? "" : ", margin " + value_text(comparison, margin));
}

// "total", "self" or "part of the self of Shop.price"
std::string meaning_of_width(const Graph& graph, uint32_t node, uint32_t running, bool is_reversed) {
  if (!is_reversed || running == StackTree::kRoot) return "total";
  return running == node ? "self" : "part of the self of " + graph.labels[graph.view.stacks.key(running)];
}

}  // namespace

std::string write_svg(const Comparison& comparison, const ViewOptions& options) {
  constexpr double kWholeWidth = 1e15;
  const Graph& graph = comparison.graph;
  const StackTree& nodes = graph.view.stacks;
  const auto both = [&](const Both<double>& amounts) {
    return amounts[0] * comparison.scale(0) + amounts[1] * comparison.scale(1);
  };
  const double whole = both(graph.changes[StackTree::kRoot].amounts);
  std::vector<uint64_t> widths;
  widths.reserve(nodes.size());
  for (const Both<double>& amounts : graph.self) widths.push_back(std::llround(both(amounts) / whole * kWholeWidth));

  SvgGraph drawing{.nodes = nodes, .totals = nodes.totals(std::move(widths))};
  drawing.legend = {{kMoreColour, "higher in this run of B"},
                    {kMaybeMoreColour, "perhaps higher"},
                    {kNoiseColour, "noise"},
                    {kMaybeLessColour, "perhaps lower"},
                    {kLessColour, "lower in this run of B"}};
  if (comparison.basis == Basis::share) drawing.legend.push_back({kShareOnlyColour, "share only"});
  const std::vector<uint32_t> running =
      running_nodes(nodes, options.reverse, [&](uint32_t node) { return graph.view.top_frame(node).kind; });
  drawing.describe = [&](uint64_t width) {
    return value_text(comparison, static_cast<double>(width) / kWholeWidth * whole / 2) + " on average";
  };
  drawing.box = [&](uint32_t node) {
    SvgBox box{{"all"}, "", colour_of(comparison, graph.changes[node])};
    if (node != StackTree::kRoot) box.labels = label_forms(graph.view, graph.view.top_frame(node), options);
    box.tooltip = box.labels.front() + "\n" + meaning_of_width(graph, node, running[node], options.reverse) +
                  tooltip_of(comparison, graph.changes[node]);
    return box;
  };

  Overview overview{.title = heading(comparison), .caveats = caveats_of(comparison)};
  for (size_t side = 0; side < 2; ++side) {
    overview.facts.push_back({std::string(kSideNames[side]), amount_text(comparison, comparison.sides[side].amount)});
  }
  overview.facts.push_back({"Compared as", std::string(basis_text(comparison.basis))});
  overview.facts.push_back({"Widths", "the mean of A and B"});
  overview.facts.push_back({"One run a side", "two runs of the same program differ too"});
  return draw_svg(drawing, overview, options);
}

}  // namespace hotseam::output::diff
