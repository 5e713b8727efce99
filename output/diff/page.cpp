// Writes what viewer/diff/comparison.js describes and reads.
#include <cmath>

#include "output/diff/wording.hpp"
#include "output/diff/writers.hpp"
#include "output/page/json.hpp"
#include "output/page/stacks.hpp"

namespace hotseam::output {

// viewer/embed.cmake generates them.
extern const std::string_view kDiffPageBeforeData;
extern const std::string_view kDiffPageAfterData;

namespace diff {
namespace {

constexpr uint64_t kVerdictCodes = 8;

// To within 0.05%.
uint64_t margin_code(float margin) {
  return margin == 0 ? 0 : std::llround((std::log2(margin) + 200) * 1024);
}

void put_change(std::string& out, const Comparison& comparison, const Change& change) {
  for (size_t side = 0; side < 2; ++side) {
    page::put_number(out, std::llround(change.amounts[side] / comparison.sides[side].step));
    page::put_number(out, change.samples[side]);
  }
  for (const auto& [margin, verdict] : change.judgements.values) {
    page::put_number(out, margin_code(margin) * kVerdictCodes + static_cast<uint64_t>(verdict));
  }
}

Json graph_json(const Comparison& comparison, ViewOptions options) {
  const Graph& graph = comparison.graph;
  ViewSamples every_node;
  for (uint32_t node = 1; node < graph.view.stacks.size(); ++node) every_node.push_back({.stack = node});
  options.threads = false;  // the stacks have them already
  page::StackEncoder encoder(graph.view, every_node, options);
  const page::StackEncoder::Links links = encoder.links();
  std::vector<uint32_t> in_page_order(graph.changes.size());
  for (size_t i = 0; i < every_node.size(); ++i) in_page_order[links.of_samples[i]] = every_node[i].stack;
  std::string changes;
  for (const uint32_t node : in_page_order) put_change(changes, comparison, graph.changes[node]);
  Json json = encoder.frames_json();
  json.update(links.json);
  json["changes"] = std::move(changes);
  return json;
}

}  // namespace

std::string write_page(const Comparison& comparison, const ViewOptions& options) {
  const auto side_json = [&](const Comparison::Side& side) {
    Json json = page::overview_json({side.name, facts_of(comparison, side)});
    json["step"] = side.step;
    return json;
  };
  const auto basis_json = [&](Basis basis) {
    return Json{{"id", basis_id(basis)},
                {"scales", {comparison.sides[0].scales[basis], comparison.sides[1].scales[basis]}},
                {"explanations", explanations(comparison, basis)}};
  };
  const auto table_json = [&](const Table& table) {
    std::string changes;
    for (const Row& row : table.rows) put_change(changes, comparison, row.change);
    const auto [title, column] = words_of(comparison, table);
    return Json{{"id", table.id},
                {"title", title},
                {"column", column},
                {"names", json_array(table.rows, [](const Row& row) { return row.name; })},
                {"changes", changes}};
  };
  Json data = graph_json(comparison, options);
  data.update({{"title", heading(comparison)},
               {"caveats", caveats_of(comparison)},
               {"bases", json_array(kBases, basis_json)},
               {"firstBasis", basis_id(comparison.basis)},
               {"unit", comparison.unit},
               {"lines", options.lines},
               {"reverse", options.reverse},
               {"inverted", options.inverted},
               {"sides", json_array(comparison.sides, side_json)},
               {"tables", json_array(comparison.tables, table_json)}});
  std::string text(kDiffPageBeforeData);
  page::write_for_script_element(data, [&](std::string_view piece) {
    text += piece;
    return true;
  });
  return text.append(kDiffPageAfterData);
}

}  // namespace diff
}  // namespace hotseam::output
