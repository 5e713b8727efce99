#include "analysis/diff/side.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/figures.hpp"
#include "base/units.hpp"

namespace hotseam::diff {
namespace {

// A collapsed file does not say whether it counts samples, nanoseconds or bytes. 0 if they cannot be samples.
uint64_t guess_sample_weight(const View& view) {
  constexpr size_t kEnoughToTell = 20;          // so many different counts have no common divisor by chance
  constexpr uint64_t kNoSampleCount = 100'000;  // for the rarest stack
  constexpr double kNoSampleTotal = 1e9;
  std::vector<uint64_t> counts;
  double total = 0;
  for (const Selection::Entry& stack : select_samples(view, {}).entries) {
    counts.push_back(stack.count);
    total += static_cast<double>(stack.count);
  }
  if (counts.empty()) return 1;
  std::sort(counts.begin(), counts.end());
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  uint64_t divisor = 0;
  for (const uint64_t count : counts) divisor = std::gcd(divisor, count);

  const uint64_t smallest = counts.front();
  if (view.measure.decimals != 0) return 0;
  if (divisor >= kNoSampleCount) return divisor;
  // Sizes are multiples of 8 however they were sampled.
  if (divisor > 1 && counts.size() >= kEnoughToTell) return divisor == smallest && divisor > 16 ? divisor : 0;
  return smallest >= kNoSampleCount || total >= kNoSampleTotal ? 0 : 1;
}

Degradation assumption_about(uint64_t sample_weight) {
  if (sample_weight == 0) return {"counts-are-no-samples"};
  return {"assumed-sample-weight", {sample_weight == 1 ? "each count" : "every " + format_count(sample_weight)}};
}

// Gives the sample of each entry.
std::vector<uint32_t> select_each_sample(Side& side, const ViewOptions& options) {
  const ViewSamples& samples = side.view.samples;
  const std::vector<bool> is_selected = selected_samples(side.view, options);
  std::vector<uint32_t> order;
  for (uint32_t i = 0; i < samples.size(); ++i) {
    (is_selected[i] ? side.selection.count : side.selection.left_out) += samples[i].count;
    if (is_selected[i]) order.push_back(i);
  }
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return samples[a].thread < samples[b].thread; });
  for (const uint32_t i : order) {
    side.selection.entries.push_back({samples[i].thread, samples[i].stack, samples[i].count});
  }
  return order;
}

double median_weight(const std::vector<Observation>& observations) {
  std::vector<double> weights;
  weights.reserve(observations.size());
  for (const Observation& each : observations) weights.push_back(each.amount / each.samples);
  const auto middle = weights.begin() + static_cast<ptrdiff_t>(weights.size() / 2);
  std::nth_element(weights.begin(), middle, weights.end());
  return *middle;
}

}  // namespace

bool Side::has_lines() const {
  return std::any_of(view.frames.begin(), view.frames.end(), [](const Frame& frame) { return frame.line != 0; });
}

bool has_unit(const Measure& measure) {
  return !measure.unit.empty() && measure.units_per_count != 0;
}

Side observe(const Profile& profile, View view, const Settings& settings, bool as_counts) {
  Side side{.view = std::move(view), .seconds = static_cast<double>(profile.run.duration_ns) / kSecond};
  const Measure& measure = side.view.measure;
  const std::vector<uint32_t> selected = select_each_sample(side, settings.options);
  if (selected.empty()) return side;

  uint64_t sample_weight = 0;
  if (!profile.run.has_times()) {
    sample_weight = settings.sample_weight != 0 ? settings.sample_weight : guess_sample_weight(side.view);
    side.has_samples = sample_weight != 0;
    if (settings.sample_weight == 0) side.assumption = assumption_about(sample_weight);
  }
  uint64_t first_ns = UINT64_MAX;
  uint64_t last_ns = 0;
  for (const uint32_t index : selected) {
    const ViewSample& sample = side.view.samples[index];
    first_ns = std::min(first_ns, sample.time_ns - sample.duration_ns);
    last_ns = std::max(last_ns, sample.time_ns);
  }
  side.has_times = last_ns > first_ns;
  const double slices_per_ns = side.has_times ? kSlices / static_cast<double>(last_ns - first_ns) : 0;
  const auto in_slices = [&](uint64_t time_ns) {
    return static_cast<float>(static_cast<double>(time_ns - first_ns) * slices_per_ns);
  };
  side.step =
      as_counts ? std::pow(10.0, -static_cast<double>(measure.decimals)) : static_cast<double>(measure.units_per_count);
  for (const uint32_t index : selected) {
    const ViewSample& sample = side.view.samples[index];
    const double amount = static_cast<double>(sample.count) * side.step;
    // An idle thread was looked at in every interval, though it is written once.
    double samples = measure.event == Event::wall ? profile.samples[sample.origin].count : 1;
    if (sample_weight != 0) samples = std::max(1.0, amount / static_cast<double>(sample_weight));
    side.observations.push_back(
        {amount, samples, in_slices(sample.time_ns - sample.duration_ns), in_slices(sample.time_ns)});
    side.all.add(side.observations.back());
  }
  side.typical_weight = median_weight(side.observations);
  return side;
}

}  // namespace hotseam::diff
