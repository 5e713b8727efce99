// How long the spans of one name took, and which of them count as slow. docs/spans.md has the rules.
#pragma once

#include <vector>

#include "recording/recording.hpp"

namespace hotseam::spans {

struct Distribution {
  recording::Word name = 0;
  std::vector<recording::BucketCount> buckets;  // rising
  uint64_t count = 0;
  double total_ns = 0;
  uint64_t p50_ns = 0, p90_ns = 0, p99_ns = 0, max_ns = 0;

  uint32_t typical_end = 0;  // the first bucket that is not typical
  uint32_t slow_start = 0;
  uint64_t slow_count = 0;
  double typical_mean_ns = 0;
  double slow_mean_ns = 0;
  bool has_tail = false;  // that is worth explaining

  double excess_ns() const { return slow_count == 0 ? 0 : slow_mean_ns - typical_mean_ns; }
  // What the slow ones took too long, of the time of all.
  double excess_share() const { return total_ns == 0 ? 0 : excess_ns() * static_cast<double>(slow_count) / total_ns; }
};

// One for each name that has a span, also if none has ended.
std::vector<Distribution> distributions_of(const recording::RunData& data);

}  // namespace hotseam::spans
