#include "output/diff/judge.hpp"

#include <algorithm>
#include <cmath>

namespace hotseam::output::diff {

size_t Judge::count_testable(std::span<const Both<Tally>> rows) {
  return std::count_if(rows.begin(), rows.end(),
                       [](const Both<Tally>& row) { return is_testable(row[0].samples + row[1].samples); });
}

Both<Estimate> Judge::estimates(const Both<Tally>& row) const {
  const auto of = [&](size_t index) {
    const Side& side = sides_[index];
    if (comparison_.basis == Basis::share) {
      return estimate_share(row[index], side.all, side.typical_weight, side.has_times);
    }
    if (comparison_.basis == Basis::absolute) {
      return estimate_work(row[index], side.all, side.typical_weight, side.has_times);
    }
    return estimate_amount(row[index], side.typical_weight, side.has_times).times(comparison_.sides[index].scale);
  };
  return {of(0), of(1)};
}

bool Judge::agrees_with(const Both<Tally>& row, double factor, const NoiseTest& test) const {
  const auto [a, b] = estimates(row);
  return std::abs(b.value - a.value * factor) <= test.margins(a.times(factor), b).whole;
}

Change Judge::judge(const Both<Tally>& row, const NoiseTest& test) const {
  Change change{
      {row[0].amount, row[1].amount},
      {static_cast<uint64_t>(std::llround(row[0].samples)), static_cast<uint64_t>(std::llround(row[1].samples))}};
  if (!comparison_.is_tested) change.verdict = Verdict::untested;
  if (!comparison_.is_tested || !is_testable(row[0].samples + row[1].samples)) return change;

  const auto [a, b] = estimates(row);
  const bool is_most = comparison_.basis == Basis::share && a.value + b.value > 1;
  const NoiseTest::Margins margins = is_most ? test.margins(rest_of(a), rest_of(b)) : test.margins(a, b);
  const double size = std::abs(b.value - a.value);
  const double factor = comparison_.common_factor;
  change.margin = static_cast<float>(margins.whole);
  if (size <= margins.whole) {
    change.verdict = size <= margins.sampling ? Verdict::noise : Verdict::unsure;
  } else {
    const bool follows = std::abs(b.value - a.value * factor) < size / 2 && agrees_with(row, factor, test);
    change.verdict = follows ? Verdict::follows : Verdict::changed;
  }
  return change;
}

double Judge::common_factor(std::span<const Both<Tally>> rows, const NoiseTest& test) const {
  constexpr size_t kFewestRows = 3;
  if (comparison_.basis != Basis::share || !comparison_.is_tested) return 1;
  const auto share = [&](const Both<Tally>& row, size_t side) { return row[side].amount / sides_[side].all.amount; };
  const auto has_ratio = [](const Both<Tally>& row) { return is_testable(std::min(row[0].samples, row[1].samples)); };
  std::vector<double> ratios;
  for (const Both<Tally>& row : rows) {
    if (has_ratio(row)) ratios.push_back(share(row, 1) / share(row, 0));
  }
  if (ratios.size() < kFewestRows) return 1;
  std::sort(ratios.begin(), ratios.end());

  // The median finds the crowd, and the crowd's sum is the more exact.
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

}  // namespace hotseam::output::diff
