#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "output/diff/writers.hpp"

namespace hotseam::output::diff {
namespace {

// With no exponent, which readers do not expect, and with enough decimals that nothing becomes 0.
std::string column_text(double count) {
  if (count == 0) return "0";
  const int decimals = std::clamp(2 - static_cast<int>(std::floor(std::log10(count))), 3, 20);
  std::string text = fmt::format("{:.{}f}", count, decimals);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace

double column_factor(const Comparison& comparison) {
  const auto& [a, b] = comparison.sides;
  return (comparison.scale(0) * a.amount_per_count) / (comparison.scale(1) * b.amount_per_count);
}

std::string write_columns(const Comparison& comparison) {
  const Graph& graph = comparison.graph;
  const StackTree& nodes = graph.view.stacks;
  const Both<double> factors{column_factor(comparison) / comparison.sides[0].amount_per_count,
                             1 / comparison.sides[1].amount_per_count};
  const auto label_at = [&](uint32_t node) -> const std::string& { return graph.labels[nodes.key(node)]; };
  std::string text;
  std::string path;
  nodes.walk(
      [&](uint32_t node) {
        path.append(label_at(node)) += ';';
        const auto [a, b] = graph.self[node];
        if (a == 0 && b == 0) return;
        text.append(path).back() = ' ';
        text += column_text(a * factors[0]) + " " + column_text(b * factors[1]) + "\n";
      },
      [&](uint32_t node) { path.resize(path.size() - label_at(node).size() - 1); });
  return text;
}

}  // namespace hotseam::output::diff
