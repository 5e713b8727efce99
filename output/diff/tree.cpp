// The views `tree` and `callers` of a comparison, which show the branches that changed most.
#include "output/text/tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "output/diff/writers.hpp"
#include "output/text/tree_rows.hpp"

namespace hotseam::output::diff {
namespace {

// `verdict` gives a node's, where it was tested.
template <class Verdict>
std::string changed_branches(const Comparison& comparison, const StackTree& nodes, std::vector<Both<double>> amounts,
                             std::string_view title, size_t rows, bool starts_at_callee, Verdict verdict) {
  std::vector<double> weights(nodes.size());
  for (uint32_t node = nodes.size() - 1; node != StackTree::kRoot; --node) {
    const uint32_t parent = nodes.parent(node);
    // What did not change at all still shows where there is room.
    const Change change{.amounts = amounts[node]};
    const double size = std::abs(comparison.difference(change)) + comparison.value(change, 0) / 1000;
    weights[node] = std::max(weights[node], size);
    weights[parent] = std::max(weights[parent], weights[node]);
    for (size_t side = 0; side < 2; ++side) amounts[parent][side] += amounts[node][side];
  }
  const int width = comparison.basis == Basis::share ? 7 : 11;
  const auto columns = [&](std::string_view a, std::string_view b, std::string_view change, std::string_view word) {
    return fmt::format("{:>{}} {:>{}} {:>{}} {:<6}", a, width, b, width, change, width + 1, word);
  };
  const auto figures = [&](uint32_t node) {
    const Change change{.amounts = amounts[node]};
    return columns(side_text(comparison, change, 0, comparison.basis),
                   side_text(comparison, change, 1, comparison.basis), difference_text(comparison, change),
                   verdict(node));
  };
  return fmt::format("{}  {}\n", columns("A", "B", "change", ""), title) +
         write_tree_rows({comparison.graph.view, nodes, std::move(weights), figures, starts_at_callee}, rows,
                         comparison.options);
}

std::string compared_tree(const Comparison& comparison) {
  const Graph& graph = comparison.graph;
  const auto verdict = [&](uint32_t node) {
    if (comparison.judgement(graph.changes[node]).verdict != Verdict::changed) return "";
    return comparison.difference(graph.changes[node]) > 0 ? "higher" : "lower";
  };
  return changed_branches(comparison, graph.view.stacks, graph.self, "function", rows_for_tree(comparison.options, 4),
                          comparison.options.reverse, verdict) +
         "Higher and lower mark changes beyond sampling noise.\n";
}

Result<std::string> compared_callers(const Comparison& comparison) {
  const Graph& graph = comparison.graph;
  const ViewOptions& options = comparison.options;
  std::vector<double> self;
  self.reserve(graph.self.size());
  for (const Both<double>& amounts : graph.self)
    self.push_back(amounts[0] * comparison.scale(0) + amounts[1] * comparison.scale(1));
  const std::vector<NamedTotal> matches = functions_matching(graph.view, graph.view.stacks, self, options);
  if (matches.empty()) return no_such_function(options);
  const Neighbourhood around = neighbourhood_of(matches.front().name, graph.view, graph.view.stacks, self, options);
  const std::string others = other_matches(matches, options);
  const size_t rows = rows_for_tree(options, 8 + std::ranges::count(others, '\n')) / 2;
  Change whole;
  const auto section = [&](const Neighbourhood::Side& side, std::string_view title) {
    std::vector<Both<double>> amounts(side.stacks.size());
    whole = {};
    for (uint32_t node = 1; node < side.ends.size(); ++node) {
      for (size_t i = 0; i < 2 && side.ends[node] != Neighbourhood::kNowhere; ++i) {
        amounts[side.ends[node]][i] += graph.self[node][i];
        whole.amounts[i] += graph.self[node][i];
      }
    }
    return "\n" + changed_branches(comparison, side.stacks, std::move(amounts), title, rows, true,
                                   [](uint32_t) { return ""; });
  };
  const std::string sections = section(around.callers, "called by") + section(around.callees, "calls");
  return fmt::format("{}: total {} in A, {} in B\n{}{}These changes are not tested against sampling noise.\n",
                     matches.front().name, side_text(comparison, whole, 0, comparison.basis),
                     side_text(comparison, whole, 1, comparison.basis), others, sections);
}

}  // namespace

Result<std::string> write_tree(const Comparison& comparison) {
  Result<std::string> text = comparison.options.tree ? compared_tree(comparison) : compared_callers(comparison);
  if (!text) return text;
  return heading(comparison) + "\n" + *text + std::string(kTreeKey);
}

}  // namespace hotseam::output::diff
