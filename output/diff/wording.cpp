#include "output/diff/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "output/figures.hpp"

namespace hotseam::output::diff {
namespace {

bool any_row_is(const Comparison& comparison, Verdict verdict) {
  const auto is = [&](const Change& change) { return change.verdict == verdict; };
  for (const Table& table : comparison.tables) {
    if (std::any_of(table.rows.begin(), table.rows.end(), [&](const Row& row) { return is(row.change); })) return true;
  }
  return std::any_of(comparison.graph.changes.begin(), comparison.graph.changes.end(), is);
}

std::string about_basis(const Comparison& comparison) {
  const std::string start = fmt::format("Compared as {}", basis_text(comparison));
  if (comparison.basis == Basis::absolute) return start + ", which is fair only if A and B did the same work.";
  if (comparison.basis == Basis::per_second) return start + ", which is fair only if A and B ran under the same load.";
  return start +
         ". When one part grows, the shares of all others shrink. If A and B did the same work, --absolute tells "
         "which it was.";
}

}  // namespace

std::string heading(const Comparison& comparison) {
  return fmt::format("{}: from {} to {}", comparison.title, comparison.sides[0].name, comparison.sides[1].name);
}

std::string_view basis_id(Basis basis) {
  if (basis == Basis::share) return "share";
  return basis == Basis::absolute ? "absolute" : "per-second";
}

std::string_view basis_text(const Comparison& comparison) {
  if (comparison.basis == Basis::share) return "shares of each side's total";
  return comparison.basis == Basis::absolute ? "absolute amounts" : "amounts per second";
}

std::vector<std::string> explanations(const Comparison& comparison) {
  std::vector<std::string> paragraphs{about_basis(comparison)};
  if (any_row_is(comparison, Verdict::follows)) {
    paragraphs.push_back(fmt::format(
        "Most functions' shares changed by one factor, {:.2f}, as they would if only the others had changed. What "
        "merely moved with them is marked (more) or (less), in brackets.",
        comparison.common_factor));
  }
  if (!comparison.is_tested) {
    paragraphs.emplace_back("Nothing was tested against noise, since the number of samples is not known.");
    return paragraphs;
  }
  paragraphs.push_back(fmt::format(
      "A change beyond its margin is called more or less. The chance that noise does that to any row at all is at "
      "most {:.0f}%. {} What differs from one run to the next, such as the JIT's choices or the machine's load, is not "
      "in the margins: repeat the runs to see it.",
      100 * kFalseAlarmRate,
      comparison.has_times
          ? "The margins cover sampling and bursts within a run; a change beyond sampling alone is unsure."
          : "Without the samples' times the margins cover sampling alone, and are too narrow for work in bursts."));
  return paragraphs;
}

std::string amount_text(const Comparison& comparison, double amount) {
  constexpr double kLargest = 1e19;
  const auto whole = static_cast<uint64_t>(std::min(amount + 0.5, kLargest));
  if (amount == 0) return "0";
  if (comparison.unit == "ns") return format_fine_time(whole);
  if (comparison.unit == "bytes") return format_size(whole);
  return amount < 100 && std::abs(amount - std::round(amount)) > 1e-9 ? fmt::format("{:.3g}", amount)
                                                                      : format_count(whole);
}

std::string value_text(const Comparison& comparison, double value) {
  if (comparison.basis == Basis::share) return fmt::format("{:.2f}%", 100 * value);
  return amount_text(comparison, value) + (comparison.basis == Basis::per_second && value != 0 ? "/s" : "");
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

std::string_view verdict_word(const Comparison& comparison, const Change& change) {
  switch (change.verdict) {
    case Verdict::changed:
    case Verdict::follows:
      return comparison.difference(change) > 0 ? "more" : "less";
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

std::string verdict_text(const Comparison& comparison, const Change& change) {
  const std::string word(verdict_word(comparison, change));
  return change.verdict == Verdict::follows ? "(" + word + ")" : word;
}

}  // namespace hotseam::output::diff
