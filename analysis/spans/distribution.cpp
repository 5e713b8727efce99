#include "analysis/spans/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace hotseam::spans {
namespace {

uint32_t bucket_at(const Distribution& all, double share) {
  double left = std::ceil(share * static_cast<double>(all.count));
  for (const auto& [bucket, count] : all.buckets) {
    if ((left -= static_cast<double>(count)) <= 0) return bucket;
  }
  return all.buckets.back().bucket;
}

// The count and the mean duration of a range of buckets.
std::pair<uint64_t, double> part_of(const Distribution& all, uint32_t from, uint32_t to) {
  uint64_t count = 0;
  double sum_ns = 0;
  for (const recording::BucketCount& each : all.buckets) {
    if (each.bucket < from || each.bucket >= to) continue;
    count += each.count;
    sum_ns +=
        static_cast<double>(each.count) * static_cast<double>(std::min(bucket_middle_ns(each.bucket), all.max_ns));
  }
  return {count, count == 0 ? 0 : sum_ns / static_cast<double>(count)};
}

void measure(Distribution& all) {
  constexpr double kNotableExcess = 0.1;
  const auto [count, mean_ns] = part_of(all, 0, kLatencyBuckets);
  all.count = count;
  all.total_ns = mean_ns * static_cast<double>(count);
  const auto percentile = [&](double share) { return std::min(bucket_middle_ns(bucket_at(all, share)), all.max_ns); };
  all.p50_ns = percentile(0.5);
  all.p90_ns = percentile(0.9);
  all.p99_ns = percentile(0.99);

  // Halfway to p99 lies between two humps, if there are two.
  all.slow_start = latency_bucket(std::max({(all.p50_ns + all.p99_ns) / 2, all.p90_ns, 2 * all.p50_ns, uint64_t{1}}));
  all.typical_end = std::min(bucket_at(all, 0.75) + 1, latency_bucket(2 * all.p50_ns + 1));
  all.slow_start = std::max(all.slow_start, all.typical_end);
  std::tie(all.slow_count, all.slow_mean_ns) = part_of(all, all.slow_start, kLatencyBuckets);
  all.typical_mean_ns = part_of(all, 0, all.typical_end).second;
  all.has_tail = all.slow_count != 0 && (all.p99_ns >= 3 * all.p50_ns || all.excess_share() >= kNotableExcess);
}

}  // namespace

std::vector<Distribution> distributions_of(const recording::RunData& data) {
  std::map<recording::Word, std::map<uint32_t, uint64_t>> counts;
  std::map<recording::Word, uint64_t> longest;
  for (const recording::SpanCounts& part : data.span_counts) {
    for (const auto& [bucket, count] : part.buckets) counts[part.name][bucket] += count;
    longest[part.name] = std::max(longest[part.name], part.longest_ns);
  }
  for (const recording::Span& span : data.spans) {
    if (!span.has_ended && !span.is_task) counts[span.name];
  }
  std::vector<Distribution> all;
  for (const auto& [name, by_bucket] : counts) {
    Distribution& one = all.emplace_back(Distribution{.name = name, .max_ns = longest[name]});
    for (const auto& [bucket, count] : by_bucket) one.buckets.push_back({bucket, count});
    if (!one.buckets.empty()) measure(one);
  }
  return all;
}

}  // namespace hotseam::spans
