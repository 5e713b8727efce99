// Writes what viewer/diff/comparison.js describes and reads.
#include <fmt/core.h>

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

std::string graph_members(const Comparison& comparison, ViewOptions options) {
  const Graph& graph = comparison.graph;
  std::vector<ViewSample> every_node;
  for (uint32_t node = 1; node < graph.view.stacks.size(); ++node) every_node.push_back({.stack = node});
  options.threads = false;  // the stacks have them already
  const page::EncodedStacks encoded = page::encode_stacks(graph.view, every_node, options);
  std::vector<uint32_t> in_page_order(graph.changes.size());
  for (size_t i = 0; i < every_node.size(); ++i) in_page_order[encoded.of_sample[i]] = every_node[i].stack;
  std::string changes;
  for (const uint32_t node : in_page_order) put_change(changes, comparison, graph.changes[node]);
  return fmt::format(R"({},{},"changes":"{}")", encoded.frame_members, encoded.link_members, changes);
}

}  // namespace

std::string write_page(const Comparison& comparison, const ViewOptions& options) {
  const auto side_member = [&](const Comparison::Side& side) {
    return fmt::format(R"({{{},"step":{}}})", page::overview_members({side.name, facts_of(comparison, side)}),
                       side.step);
  };
  const auto basis_member = [&](Basis basis) {
    return fmt::format(R"({{"id":"{}","scales":[{},{}],"explanations":{}}})", basis_id(basis),
                       comparison.sides[0].scales[basis], comparison.sides[1].scales[basis],
                       page::json_array(explanations(comparison, basis), page::json_string));
  };
  const auto table_member = [&](const Table& table) {
    std::string changes;
    for (const Row& row : table.rows) put_change(changes, comparison, row.change);
    return fmt::format(
        R"({{"id":"{}","title":{},"column":{},"names":{},"changes":"{}"}})", table.id,
        page::json_string(words_of(comparison, table).title), page::json_string(words_of(comparison, table).column),
        page::json_array(table.rows, [](const Row& row) { return page::json_string(row.name); }), changes);
  };
  return fmt::format(R"({}{{"title":{},"caveats":{},"bases":{},"firstBasis":"{}","unit":"{}","lines":{},)"
                     R"("reverse":{},"inverted":{},"sides":{},"tables":{},{}}}{})",
                     kDiffPageBeforeData, page::json_string(heading(comparison)),
                     page::json_array(caveats_of(comparison), page::json_string),
                     page::json_array(kBases, basis_member), basis_id(comparison.basis), comparison.unit, options.lines,
                     options.reverse, options.inverted, page::json_array(comparison.sides, side_member),
                     page::json_array(comparison.tables, table_member), graph_members(comparison, options),
                     kDiffPageAfterData);
}

}  // namespace diff
}  // namespace hotseam::output
