#include "analysis/diff/judge.hpp"

#include <algorithm>
#include <cmath>

namespace hotseam::diff {

size_t Judge::count_testable(std::span<const Both<Tally>> rows) {
  return std::count_if(rows.begin(), rows.end(),
                       [](const Both<Tally>& row) { return is_testable(row[0].samples + row[1].samples); });
}

Both<Estimate> Judge::estimates(const Both<Tally>& row, Basis basis) const {
  const auto of = [&](size_t index) {
    const Side& side = sides_[index];
    if (basis == Basis::share) {
      return estimate_share(row[index], side.all, side.typical_weight, side.has_times);
    }
    if (basis == Basis::absolute) {
      return estimate_work(row[index], side.all, side.typical_weight, side.has_times);
    }
    return estimate_amount(row[index], side.typical_weight, side.has_times)
        .times(comparison_.sides[index].scales[basis]);
  };
  return {of(0), of(1)};
}

bool Judge::agrees_with(const Both<Tally>& row, double factor, const NoiseTest& test) const {
  const auto [a, b] = estimates(row, Basis::share);
  return std::abs(b.value - a.value * factor) <= test.margins(a.times(factor), b).whole;
}

Judgement Judge::judge_values(const Both<Tally>& row, Basis basis, const NoiseTest& test) const {
  if (!comparison_.is_tested) return {0, Verdict::untested};
  if (!comparison_.allows(basis) || !is_testable(row[0].samples + row[1].samples)) return {};
  const auto [a, b] = estimates(row, basis);
  const bool is_most = basis == Basis::share && a.value + b.value > 1;
  const NoiseTest::Margins margins = is_most ? test.margins(rest_of(a), rest_of(b)) : test.margins(a, b);
  const double size = std::abs(b.value - a.value);
  const auto margin = static_cast<float>(margins.whole);
  if (size > margins.whole) return {margin, Verdict::changed};
  return {margin, size <= margins.sampling ? Verdict::noise : Verdict::unsure};
}

// A share also moves when the rest does, so by itself it does not say that the row took more or less.
Verdict Judge::verdict_on_moved_share(const Both<Tally>& row, const Judgement& of_amount, const NoiseTest& test) const {
  const double a = row[0].amount / sides_[0].all.amount;
  const double b = row[1].amount / sides_[1].all.amount;
  const double factor = comparison_.common_factor;
  if (std::abs(b - a * factor) < std::abs(b - a) / 2 && agrees_with(row, factor, test)) return Verdict::follows;
  const bool amount_agrees = of_amount.verdict != Verdict::noise && (row[1].amount > row[0].amount) == (b > a);
  return amount_agrees ? Verdict::changed : Verdict::share_only;
}

Change Judge::judge(const Both<Tally>& row, const NoiseTest& test) const {
  Change change{
      {row[0].amount, row[1].amount},
      {static_cast<uint64_t>(std::llround(row[0].samples)), static_cast<uint64_t>(std::llround(row[1].samples))}};
  for (const Basis basis : kBases) change.judgements[basis] = judge_values(row, basis, test);
  Verdict& of_share = change.judgements[Basis::share].verdict;
  if (of_share == Verdict::changed) of_share = verdict_on_moved_share(row, change.judgements[Basis::absolute], test);
  return change;
}

double Judge::common_factor(std::span<const Both<Tally>> rows, const NoiseTest& test) const {
  constexpr size_t kFewestRows = 3;
  if (!comparison_.is_tested) return 1;
  const auto share = [&](const Both<Tally>& row, size_t side) { return row[side].amount / sides_[side].all.amount; };
  const auto has_ratio = [](const Both<Tally>& row) { return is_testable(std::min(row[0].samples, row[1].samples)); };
  std::vector<double> ratios;
  for (const Both<Tally>& row : rows) {
    if (has_ratio(row)) ratios.push_back(share(row, 1) / share(row, 0));
  }
  if (ratios.size() < kFewestRows) return 1;
  std::sort(ratios.begin(), ratios.end());

  // The median picks out the rows that changed alike. Their sums then give a more exact factor.
  Both<double> shares{};
  size_t voters = 0;
  for (const Both<Tally>& row : rows) {
    if (!agrees_with(row, ratios[ratios.size() / 2], test)) continue;
    shares = {shares[0] + share(row, 0), shares[1] + share(row, 1)};
    voters += has_ratio(row) ? 1 : 0;
  }
  const bool is_clear = voters >= kFewestRows && voters * 2 > ratios.size() && std::max(shares[0], shares[1]) > 0.5;
  return is_clear ? shares[1] / shares[0] : 1;
}

}  // namespace hotseam::diff
