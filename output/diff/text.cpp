#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "output/diff/tables.hpp"
#include "output/diff/wording.hpp"
#include "output/diff/writers.hpp"
#include "output/words/paragraph.hpp"

namespace hotseam::output::diff {
namespace {

constexpr size_t kParagraphWidth = 110;

// A row has its amounts and its shares on any basis. The values that are compared come last, beside their change.
std::vector<Basis> columns_of(Basis basis) {
  if (basis == Basis::share) return {Basis::absolute, basis};
  if (basis == Basis::absolute) return {Basis::share, basis};
  return {Basis::share, Basis::absolute, basis};
}

Cells heads_of(const Comparison& comparison, const Table& table) {
  Cells cells;
  for (const Basis basis : columns_of(comparison.basis)) {
    for (const std::string_view side : kSideNames) {
      cells.push_back(
          fmt::format("{}{}{}", basis == Basis::share ? "share " : "", side, basis == Basis::per_second ? "/s" : ""));
    }
  }
  const char* ratio = comparison.basis == Basis::share ? "share B/A" : "B/A";
  cells.insert(cells.end(), {"change", "margin", ratio, "verdict", std::string(words_of(comparison, table).column)});
  return cells;
}

Cells cells_of(const Comparison& comparison, const Row& row) {
  const Change& change = row.change;
  Cells cells;
  for (const Basis basis : columns_of(comparison.basis)) {
    for (size_t side = 0; side < 2; ++side) cells.push_back(side_text(comparison, change, side, basis));
  }
  const float margin = comparison.judgement(change).margin;
  cells.insert(cells.end(), {difference_text(comparison, change), margin == 0 ? "-" : value_text(comparison, margin),
                             ratio_text(comparison, change), std::string(verdict_text(comparison, change)), row.name});
  return cells;
}

std::string table_text(const Comparison& comparison, const Table& table, size_t most, bool is_markdown) {
  std::vector<Cells> lines{heads_of(comparison, table)};
  const std::vector<Row>& rows = table.rows;
  size_t next = 0;
  while (next < rows.size() && (!table.is_ranked || lines.size() <= most)) {
    const Row& row = rows[next++];
    lines.push_back(cells_of(comparison, row));
    // A chain of callers would fill the table with one change.
    const size_t first_alike = next;
    while (table.id == "totals" && next < rows.size() && rows[next].change.amounts == row.change.amounts) ++next;
    if (next != first_alike) lines.back().back() += fmt::format(" (and {} with the same amounts)", next - first_alike);
  }
  const std::string title(words_of(comparison, table).title);
  std::string text =
      is_markdown ? "\n#### " + title + "\n\n" + markdown_table(lines) + "\n" : "\n" + title + "\n" + aligned(lines);
  if (next == rows.size()) return text;
  const auto changed = std::count_if(rows.begin() + static_cast<ptrdiff_t>(next), rows.end(), [&](const Row& row) {
    return comparison.judgement(row.change).verdict == Verdict::changed;
  });
  return text + fmt::format("  and {} others, {} of them called higher or lower; see --top\n",
                            format_count(rows.size() - next), changed == 0 ? "none" : format_count(changed));
}

std::string facts_text(const Comparison& comparison, const Comparison::Side& side, std::string_view letter) {
  std::string text = fmt::format("{}  {}\n", letter, side.name);
  for (const Overview::Fact& fact : facts_of(comparison, side)) {
    if (fact.name != "Process" && fact.name != "Started") text += fmt::format("   {:<10}{}\n", fact.name, fact.value);
  }
  return text;
}

}  // namespace

std::string write_text(const Comparison& comparison, size_t rows) {
  std::string text = heading(comparison) + "\n\n";
  for (size_t side = 0; side < 2; ++side) text += facts_text(comparison, comparison.sides[side], kSideNames[side]);
  for (const std::string& each : explanations(comparison, comparison.basis))
    text += "\n" + paragraph("", each, kParagraphWidth);
  if (!caveats_of(comparison).empty()) text += "\nCaveats\n";
  for (const std::string& caveat : caveats_of(comparison)) text += paragraph("  - ", caveat, kParagraphWidth);
  for (const Table& table : comparison.tables) {
    if (comparison.shows(table)) text += table_text(comparison, table, rows, false);
  }
  return text;
}

std::string write_markdown(const Comparison& comparison, size_t rows) {
  std::string text = fmt::format("### From A, {}, to B, {}\n", markdown_code(comparison.sides[0].name),
                                 markdown_code(comparison.sides[1].name));
  for (const std::string& each : explanations(comparison, comparison.basis)) text += "\n" + each + "\n";
  for (const std::string& caveat : caveats_of(comparison)) text += "\n- " + markdown_code(caveat) + "\n";
  for (const Table& table : comparison.tables) {
    if (comparison.shows(table)) text += table_text(comparison, table, rows, true);
  }
  return text;
}

}  // namespace hotseam::output::diff
