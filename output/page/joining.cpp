#include "output/page/joining.hpp"

#include <cmath>
#include <vector>

namespace hotseam::output::page {
namespace {

// A thread's latest sample with a duration.
struct SteadyRun {
  size_t sample = SIZE_MAX;
  double ns_per_count = 0;  // of its first part: the whole's would let the rate drift as parts are added
};

double start_of(const ViewSample& sample) {
  return static_cast<double>(sample.time_ns) - static_cast<double>(sample.duration_ns);
}

bool continues(const ViewSample& run, double ns_per_count, const ViewSample& next, uint64_t tolerance_ns) {
  const auto is_on_time = [&](double time_ns, uint64_t count) {
    const double expected_ns = start_of(run) + static_cast<double>(count) * ns_per_count;
    return std::abs(time_ns - expected_ns) <= static_cast<double>(tolerance_ns);
  };
  return next.stack == run.stack && next.time_ns > run.time_ns && is_on_time(start_of(next), run.count) &&
         is_on_time(static_cast<double>(next.time_ns), run.count + next.count);
}

}  // namespace

void join_steady_samples(const Profile& profile, View& view, uint64_t tolerance_ns) {
  ViewSamples& samples = view.samples;
  std::vector<SteadyRun> runs(view.threads.size());
  const auto context_of = [&](const ViewSample& sample) {
    return std::pair(profile.samples[sample.origin].labels, profile.samples[sample.origin].span);
  };
  size_t kept = 0;
  for (size_t index = 0; index < samples.size(); ++index) {
    const ViewSample sample = samples[index];
    if (sample.duration_ns != 0) {
      SteadyRun& run = runs[sample.thread];
      if (run.sample != SIZE_MAX && context_of(samples[run.sample]) == context_of(sample) &&
          continues(samples[run.sample], run.ns_per_count, sample, tolerance_ns)) {
        ViewSample joined = samples[run.sample];
        joined.duration_ns += sample.time_ns - joined.time_ns;
        joined.time_ns = sample.time_ns;
        joined.count += sample.count;
        samples.set(run.sample, joined);
        continue;
      }
      run = {kept, static_cast<double>(sample.duration_ns) / static_cast<double>(sample.count)};
    }
    if (kept != index) samples.set(kept, sample);
    ++kept;
  }
  samples.keep_first(kept);
}

}  // namespace hotseam::output::page
