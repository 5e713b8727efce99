#include "agent/events/span/span_names.hpp"

namespace hotseam::agent {

SpanNames::SpanNames(SpanTable& table, NameTables& tables) : table_(table), tables_(tables) {
  table_.names[kTooMany] = "[too many names]";
}

uint16_t SpanNames::number_of(std::string_view name, Origin origin) {
  const std::lock_guard lock(mutex_);
  std::pair key(origin, std::string(name));
  if (const auto known = numbers_.find(key); known != numbers_.end()) return known->second;
  if (count_ == kMostSpanNames || (origin == Origin::java && from_java_ == kMostFromJava)) return kTooMany;
  const auto added = numbers_.emplace(std::move(key), count_.load()).first;
  table_.names[added->second] = added->first.second;
  from_java_ += origin == Origin::java ? 1 : 0;
  return static_cast<uint16_t>(count_++);
}

void SpanNames::take_counts(const Send& send) {
  std::vector<uint64_t> sums;
  std::vector<recording::BucketCount> buckets;
  for (uint32_t name = 0; name < count_; ++name) {
    sums.clear();
    uint64_t longest_ns = 0;
    for (NameTables::Stripe& stripe : tables_.stripes[name]) {
      if (!stripe.has_counts || !stripe.has_counts.exchange(false)) continue;
      sums.resize(kLatencyBuckets);
      longest_ns = std::max(longest_ns, stripe.longest_ns.exchange(0));
      for (uint32_t i = 0; i < kLatencyBuckets; ++i)
        sums[i] += stripe.counts[i] != 0 ? stripe.counts[i].exchange(0) : 0;
    }
    buckets.clear();
    for (uint32_t i = 0; i < sums.size(); ++i) {
      if (sums[i] != 0) buckets.push_back({i, sums[i]});
    }
    if (buckets.empty()) continue;
    tables_.was_counted[name] = true;
    send(name, std::max(longest_ns, bucket_start_ns(buckets.back().bucket)), buckets);
  }
}

}  // namespace hotseam::agent
