#include "output/text/activities.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/figures.hpp"
#include "output/words/overview.hpp"

namespace hotseam::output {
namespace {

// Those with a count, the largest first. The last name is for what has no better one, and stays last.
std::vector<size_t> rows_of(const std::vector<uint64_t>& counts) {
  std::vector<size_t> rows(counts.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::stable_sort(rows.begin(), rows.end() - 1, [&](size_t a, size_t b) { return counts[a] > counts[b]; });
  std::erase_if(rows, [&](size_t row) { return counts[row] == 0; });
  return rows;
}

}  // namespace

std::string write_split(const activity::Split& split, bool total) {
  const Measure& measure = split.measure;
  const size_t width = std::max<size_t>(7, measure.format(split.total, total).size());
  const auto row = [&](std::string_view amount, std::string_view share, std::string_view rest) {
    return fmt::format("  {:>{}}  {:>6}  {}\n", amount, width, share, rest);
  };
  // Another tool's counts may be of anything.
  const std::string title = measure.unit.empty() ? "\nWhere the samples went\n" : "\nWhere the CPU went\n";
  std::string out = title + row(measure.amount_name(total), "share", "activity");
  for (const size_t activity : rows_of(split.by_activity)) {
    const uint64_t count = split.by_activity[activity];
    out +=
        row(measure.format(count, total), format_share(count, split.total), activity::activity_names()[activity].text);
  }
  if (split.gc() != 0) {
    out += fmt::format("\nGC phases{}\n", split.collector.empty() ? "" : " (" + split.collector + ")");
    out += row(measure.amount_name(total), "share", " of GC  phase");
  }
  for (const size_t phase : rows_of(split.by_phase)) {
    const uint64_t count = split.by_phase[phase];
    out += row(measure.format(count, total), format_share(count, split.total),
               fmt::format("{:>6}  {}", format_share(count, split.gc()), activity::gc_phase_names()[phase].text));
  }
  for (const std::string& note : describe_each(split.notes)) out += "  - " + note + "\n";
  return out;
}

}  // namespace hotseam::output
