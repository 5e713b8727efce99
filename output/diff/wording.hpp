// The words and figures that all forms of a comparison share.
#pragma once

#include <string>
#include <vector>

#include "analysis/diff/comparison.hpp"
#include "output/words/overview.hpp"

namespace hotseam::output::diff {

// NOLINTNEXTLINE(google-build-using-namespace): all that is here puts that namespace into words.
using namespace hotseam::diff;

struct TableWords {
  std::string_view title;
  std::string_view column;  // what the rows are
};
TableWords words_of(const Comparison& comparison, const Table& table);

std::vector<Overview::Fact> facts_of(const Comparison& comparison, const Comparison::Side& side);

// Each side's own say which side they are of.
std::vector<std::string> caveats_of(const Comparison& comparison);

// "CPU profile: from a.hsr to b.hsr"
std::string heading(const Comparison& comparison);

// "share", "absolute" or "per-second"
std::string_view basis_id(Basis basis);
// "shares of each side's total"
std::string_view basis_text(Basis basis);

// How to read it, a paragraph each. The first is about the basis, and the second about what one run a side shows.
std::vector<std::string> explanations(const Comparison& comparison, Basis basis);

// "1.23 s", "4.0 MiB" or "1,234"
std::string amount_text(std::string_view unit, double amount);
inline std::string amount_text(const Comparison& comparison, double amount) {
  return amount_text(comparison.unit, amount);
}
// "12.34%", "1.23 s" or "45.0 ms/s"
std::string value_text(const Comparison& comparison, double value);
// A side's value on any basis.
std::string side_text(const Comparison& comparison, const Change& change, size_t side, Basis basis);
// With its sign.
std::string difference_text(const Comparison& comparison, const Change& change);
// B's value over A's: "1.25", "new" or "gone"
std::string ratio_text(const Comparison& comparison, const Change& change);
// "higher in this run", "share only", "noise" and so on
std::string_view verdict_text(const Comparison& comparison, const Change& change);

}  // namespace hotseam::output::diff
