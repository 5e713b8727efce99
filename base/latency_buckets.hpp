// The buckets in which the durations of spans are counted: 32 for each doubling. They are part of the file format.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace hotseam {

// The last one also takes all that is longer than 39 hours.
constexpr uint32_t kLatencyBuckets = 1376;

constexpr uint32_t latency_bucket(uint64_t duration_ns) {
  const auto shift = static_cast<uint32_t>(std::bit_width(duration_ns >> 6));
  return std::min(shift * 32 + static_cast<uint32_t>(duration_ns >> shift), kLatencyBuckets - 1);
}

// The shortest duration in it.
constexpr uint64_t bucket_start_ns(uint32_t bucket) {
  return bucket < 64 ? bucket : uint64_t{32 + bucket % 32} << (bucket / 32 - 1);
}

constexpr uint64_t bucket_middle_ns(uint32_t bucket) {
  return (bucket_start_ns(bucket) + bucket_start_ns(bucket + 1)) / 2;
}

}  // namespace hotseam
