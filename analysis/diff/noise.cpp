// Each side has a gamma interval, which holds for sums of few or unequal weights where a normal one does not. The
// margin joins the two ends that face each other, and is corrected for the number of rows after Bonferroni.
#include "analysis/diff/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

namespace hotseam::diff {
namespace {

double squared(double value) {
  return value * value;
}

using Slices = std::array<double, kSlices>;

// Whether the values go from one side of 0 to the other more often than a single phase of the program would make them.
bool recurs(std::span<const double> deviations) {
  int crossings = 0;
  for (size_t i = 1; i < deviations.size(); ++i) crossings += (deviations[i] > 0) != (deviations[i - 1] > 0) ? 1 : 0;
  return crossings > 2;
}

// Of the sum of all slices, from sums of `width` slices each. It goes by the differences between neighbours, so that a
// long phase, which every run of the program has, is not taken for noise.
double variance_by_neighbours(std::span<const double> sums, size_t width) {
  double squares = 0;
  for (size_t i = width; i < sums.size(); ++i) squares += squared(sums[i] - sums[i - width]);
  return squares * kSlices / static_cast<double>(2 * width * (sums.size() - width));
}

// From the slices' deviations from their mean.
double variance_of_sum(const Slices& deviations) {
  const double fine = variance_by_neighbours(deviations, 1);
  if (!recurs(deviations)) return fine;

  // Bursts longer than a slice escape that, but not the sums of several slices.
  constexpr size_t kWindow = 4;
  std::array<double, kSlices - kWindow + 1> windows{};
  for (size_t i = 0; i < windows.size(); ++i) {
    for (size_t j = 0; j < kWindow; ++j) windows[i] += deviations[i + j];
  }
  const double coarse = variance_by_neighbours(windows, kWindow);
  // They too see only part of a burst, and there are few of them, so a clear excess counts twice.
  return fine + 2 * std::max(0.0, coarse - 1.25 * fine);
}

double two_sided_normal_quantile(double chance) {
  double low = 0;
  double high = 40;
  for (int step = 0; step < 50; ++step) {
    const double middle = (low + high) / 2;
    (std::erfc(middle / std::numbers::sqrt2) > chance ? low : high) = middle;
  }
  return high;
}

// By the Cornish-Fisher series. Neighbouring differences share a slice, which costs a third of the degrees of freedom.
double student_quantile_for(double z) {
  constexpr double kFreedom = 2 * (2.0 * (kSlices - 1) * (kSlices - 1) / (3 * kSlices - 4));
  return z + (std::pow(z, 3) + z) / (4 * kFreedom) +
         (5 * std::pow(z, 5) + 16 * std::pow(z, 3) + 3 * z) / (96 * kFreedom * kFreedom);
}

// By Wilson and Hilferty's cube.
double gamma_quantile(double mean, double variance, double z) {
  if (mean <= 0) return 0;
  const double spread = variance / (9 * mean * mean);
  const double root = std::max(0.0, 1 - spread + z * std::sqrt(spread));
  return mean * root * root * root;
}

// The size of the independent lumps that would make the estimate vary so much.
double lump_of(const Estimate& estimate, double variance) {
  const double unit_variance = estimate.value * (estimate.is_share ? 1 - estimate.value : 1);
  return unit_variance > 0 && variance > 0 ? variance / unit_variance : estimate.quantum;
}

double margin_between(const Estimate& low, const Estimate& high, double Estimate::*variance, double z) {
  // A side without times still has its sampling noise.
  const auto lump = [&](const Estimate& each) {
    return lump_of(each, each.*variance > 0 ? each.*variance : each.sampling_variance);
  };
  // A share's variance has the factor 1 - share. The true one may be as low as the low side's.
  const double room = low.is_share ? 1 - low.value : 1;
  // The low side may be low because it missed the heavy samples or the bursts that the other side met.
  const double with_heavy = low.quantum * lump_of(high, high.sampling_variance) / high.quantum;
  const double with_bursts = low.quantum + lump(high) - high.quantum;
  const double low_lump = std::max({lump(low), low.quantum, with_heavy, with_bursts});
  const double above = gamma_quantile(low.value + low_lump, (low.value + low_lump) * low_lump * room, z) - low.value;
  const double below = high.value - gamma_quantile(high.value, high.value * lump(high) * room, -z);
  return low.is_share ? std::min(1.0, std::hypot(above, below)) : std::hypot(above, below);
}

}  // namespace

void Tally::add(const Observation& observation) {
  amount += observation.amount;
  samples += observation.samples;
  squares += squared(observation.amount) / observation.samples;
  const double begin = observation.begin;
  const double length = observation.end - begin;
  double left = observation.amount;
  auto slice = std::min(static_cast<size_t>(begin), kSlices - 1);
  for (; slice + 1 < kSlices && static_cast<double>(slice + 1) < observation.end; ++slice) {
    const auto from = static_cast<double>(slice);
    const double part = observation.amount * (from + 1 - std::max(from, begin)) / length;
    by_slice[slice] += part;
    left -= part;
  }
  by_slice[slice] += left;
}

void Tally::add(const Tally& other) {
  amount += other.amount;
  samples += other.samples;
  squares += other.squares;
  for (size_t slice = 0; slice < kSlices; ++slice) by_slice[slice] += other.by_slice[slice];
}

Estimate Estimate::times(double factor) const {
  return {value * factor, sampling_variance * squared(factor), slice_variance * squared(factor), quantum * factor,
          is_share};
}

Estimate estimate_amount(const Tally& row, double weight, bool has_times) {
  Slices deviations = row.by_slice;
  for (double& each : deviations) each -= row.amount / kSlices;
  return {row.amount, row.squares, has_times ? variance_of_sum(deviations) : 0, weight};
}

Estimate estimate_share(const Tally& row, const Tally& all, double weight, bool has_times) {
  const double share = std::min(1.0, row.amount / all.amount);
  Slices surplus = row.by_slice;
  for (size_t i = 0; i < kSlices; ++i) surplus[i] -= share * all.by_slice[i];
  const double variance = squared(1 - share) * row.squares + squared(share) * std::max(0.0, all.squares - row.squares);
  return {share, variance / squared(all.amount), has_times ? variance_of_sum(surplus) / squared(all.amount) : 0,
          weight / all.amount, true};
}

Estimate estimate_work(const Tally& row, const Tally& all, double weight, bool has_times) {
  Estimate amount = estimate_amount(row, weight, has_times);
  const Estimate share = estimate_share(row, all, weight, has_times);
  // Against the rest as its clock, the row varies by its own bursts and by those of the rest, but not by their pace.
  if (const double rest = rest_of(share).value; rest > 0) {
    amount.slice_variance = std::min(amount.slice_variance, share.slice_variance * squared(all.amount / rest));
  }
  return amount;
}

Estimate rest_of(Estimate share) {
  constexpr double kRoundingError = 1e-12;
  share.value = share.value > 1 - kRoundingError ? 0 : 1 - share.value;
  return share;
}

NoiseTest::NoiseTest(double rate, size_t rows)
    : normal_quantile_(two_sided_normal_quantile(rate / static_cast<double>(std::max<size_t>(rows, 1)))),
      student_quantile_(student_quantile_for(normal_quantile_)) {}

NoiseTest::Margins NoiseTest::margins(const Estimate& a, const Estimate& b) const {
  const Estimate& low = a.value <= b.value ? a : b;
  const Estimate& high = a.value <= b.value ? b : a;
  const double sampling = margin_between(low, high, &Estimate::sampling_variance, normal_quantile_);
  if (a.slice_variance == 0 && b.slice_variance == 0) return {sampling, sampling};
  return {sampling, std::max(sampling, margin_between(low, high, &Estimate::slice_variance, student_quantile_))};
}

}  // namespace hotseam::diff
