#include "output/diff/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <map>
#include "base/figures.hpp"

namespace hotseam::output::diff {
namespace {

bool any_row_is(const Comparison& comparison, Basis basis, Verdict verdict) {
  const auto is = [&](const Change& change) { return change.judgements[basis].verdict == verdict; };
  for (const Table& table : comparison.tables) {
    if (std::any_of(table.rows.begin(), table.rows.end(), [&](const Row& row) { return is(row.change); })) return true;
  }
  return std::any_of(comparison.graph.changes.begin(), comparison.graph.changes.end(), is);
}

std::string about_basis(const Comparison& comparison, Basis basis) {
  const std::string start = fmt::format("Compared as {}", basis_text(basis));
  if (basis == Basis::absolute) return start + ", which is fair only if A and B did the same work.";
  if (basis == Basis::per_second) return start + ", which is fair only if A and B ran under the same load.";
  return fmt::format("{}, which is {} in A and {} in B. When one part grows, the shares of all others shrink.", start,
                     amount_text(comparison, comparison.sides[0].amount),
                     amount_text(comparison, comparison.sides[1].amount));
}

std::string text_on_basis(const Comparison& comparison, double value, Basis basis) {
  if (basis == Basis::share) return fmt::format("{:.2f}%", 100 * value);
  return amount_text(comparison, value) + (basis == Basis::per_second && value != 0 ? "/s" : "");
}

}  // namespace

TableWords words_of(const Comparison& comparison, const Table& table) {
  static const std::map<std::string_view, TableWords> kWords{
      {"total", {"Total", ""}},
      {"activities", {"Activities", "activity"}},
      {"gc_phases", {"GC phases", "phase"}},
      {"threads", {"Threads", "thread"}},
      {"functions", {"Functions, by their own code", "function"}},
      {"totals", {"Functions, with all that they call", "function"}},
      {"lines", {"Source lines", "line"}}};
  const Measure& measure = comparison.sides[0].summary.measure;
  return table.id == "labels" ? TableWords{measure.labels_title, measure.label_name} : kWords.at(table.id);
}

std::vector<Overview::Fact> facts_of(const Comparison& comparison, const Comparison::Side& side) {
  return overview_of(side.summary, comparison.options).facts;
}

std::vector<std::string> caveats_of(const Comparison& comparison) {
  std::vector<std::string> all;
  for (size_t side = 0; side < 2; ++side) {
    for (const std::string& caveat : describe_each(comparison.sides[side].summary.caveats)) {
      const auto same = std::ranges::find(all, "A: " + caveat);
      if (same != all.end()) {
        *same = "A and B: " + caveat;
      } else {
        all.push_back(fmt::format("{}: {}", kSideNames[side], caveat));
      }
    }
  }
  for (std::string& caveat : describe_each(comparison.caveats)) all.push_back(std::move(caveat));
  return all;
}

std::string heading(const Comparison& comparison) {
  // A side that does not know its event has no title to give.
  const Summary& titled = comparison.sides[comparison.sides[1].summary.run.has_times() ? 1 : 0].summary;
  return fmt::format("{}: from {} to {}", overview_of(titled, comparison.options).title, comparison.sides[0].name,
                     comparison.sides[1].name);
}

std::string_view basis_id(Basis basis) {
  if (basis == Basis::share) return "share";
  return basis == Basis::absolute ? "absolute" : "per-second";
}

std::string_view basis_text(Basis basis) {
  if (basis == Basis::share) return "shares of each side's total";
  return basis == Basis::absolute ? "absolute amounts" : "amounts per second";
}

std::vector<std::string> explanations(const Comparison& comparison, Basis basis) {
  std::vector<std::string> paragraphs{
      about_basis(comparison, basis),
      "One run a side shows where these two runs differ, and not why. Two runs of the same program differ too, by the "
      "JIT's choices, the heap and the machine's load. To see by how much, compare A with a second run of A."};
  if (any_row_is(comparison, basis, Verdict::share_only)) {
    paragraphs.emplace_back(
        "\"share only\" marks a share that moved while its amount stayed or went the other way. If A and B did the "
        "same "
        "work, go by the amounts (--absolute); if they ran under the same load, by those per second (--per-second).");
  }
  if (any_row_is(comparison, basis, Verdict::follows)) {
    paragraphs.push_back(fmt::format(
        "Most functions' shares changed by one factor, {:.2f}, as they would if only the others had changed. What "
        "merely moved with them is marked \"with the rest\".",
        comparison.common_factor));
  }
  if (!comparison.is_tested) {
    paragraphs.emplace_back("Nothing was tested against noise, since the number of samples is not known.");
    return paragraphs;
  }
  paragraphs.push_back(fmt::format(
      "A change beyond its margin is called higher or lower in this run of B. {} The chance that these take any row at "
      "all beyond its margin is at most {:.0f}%.",
      comparison.has_times ? "A change beyond sampling alone is unsure. The margins cover only errors of sampling and "
                             "bursts within a run."
                           : "Without the samples' times the margins are too narrow for work in bursts, and cover only "
                             "errors of sampling.",
      100 * kFalseAlarmRate));
  return paragraphs;
}

std::string amount_text(std::string_view unit, double amount) {
  constexpr double kLargest = 1e19;
  const auto whole = static_cast<uint64_t>(std::min(amount + 0.5, kLargest));
  if (amount == 0) return "0";
  if (unit == "ns") return format_fine_time(whole);
  if (unit == "bytes") return format_size(whole);
  return amount < 100 && std::abs(amount - std::round(amount)) > 1e-9 ? fmt::format("{:.3g}", amount)
                                                                      : format_count(whole);
}

std::string value_text(const Comparison& comparison, double value) {
  return text_on_basis(comparison, value, comparison.basis);
}

std::string side_text(const Comparison& comparison, const Change& change, size_t side, Basis basis) {
  return text_on_basis(comparison, change.amounts[side] * comparison.sides[side].scales[basis], basis);
}

std::string difference_text(const Comparison& comparison, const Change& change) {
  const double difference = comparison.difference(change);
  std::string size = value_text(comparison, std::abs(difference));
  if (size == value_text(comparison, 0)) return size;
  return (difference > 0 ? "+" : "-") + size;
}

std::string ratio_text(const Comparison& comparison, const Change& change) {
  if (change.amounts[0] == 0) return "new";
  if (change.amounts[1] == 0) return "gone";
  const double ratio = comparison.value(change, 1) / comparison.value(change, 0);
  return fmt::format("{:.{}f}", ratio, ratio < 10 ? 2 : 0);
}

std::string_view verdict_text(const Comparison& comparison, const Change& change) {
  switch (comparison.judgement(change).verdict) {
    case Verdict::changed:
      return comparison.difference(change) > 0 ? "higher in this run" : "lower in this run";
    case Verdict::share_only:
      return "share only";
    case Verdict::follows:
      return "with the rest";
    case Verdict::unsure:
      return "unsure";
    case Verdict::untested:
      return "untested";
    case Verdict::noise:
      return "noise";
    case Verdict::few:
      break;
  }
  return "few";
}

}  // namespace hotseam::output::diff
