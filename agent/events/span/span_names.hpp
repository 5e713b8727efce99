// The names of spans and the keys of labels, with the counts of each name's durations. A name keeps its number for the
// life of the process, since Java code holds on to it.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>

#include "agent/signal/span_table.hpp"
#include "recording/span.hpp"

namespace hotseam::agent {

// It starts as zeroed pages.
struct NameTables {
  // Threads on different cores mostly count in different stripes.
  struct alignas(64) Stripe {
    std::atomic<bool> has_counts;
    std::atomic<uint64_t> longest_ns;
    std::array<std::atomic<uint32_t>, kLatencyBuckets> counts;
  };
  static constexpr uint32_t kStripes = 4;

  std::array<std::array<Stripe, kStripes>, kMostSpanNames> stripes;
  // For a method that is being traced: 1 more than its shortest time. Else 0.
  std::array<std::atomic<uint64_t>, kMostSpanNames> traced;
  std::array<std::atomic<bool>, kMostSpanNames> was_counted;
};

class SpanNames {
 public:
  static constexpr uint16_t kTooMany = 0;
  static constexpr size_t kMostFromJava = 2000;

  SpanNames(SpanTable& table, NameTables& tables);

  enum class Origin : uint8_t { java, trace };
  uint16_t number_of(std::string_view name, Origin origin);

  NameTables& tables() const { return tables_; }

  void count(uint16_t name, uint32_t slot, uint64_t duration_ns) {
    NameTables::Stripe& stripe = tables_.stripes[name][slot % NameTables::kStripes];
    ++stripe.counts[latency_bucket(duration_ns)];
    uint64_t longest_ns = stripe.longest_ns.load(std::memory_order_relaxed);
    while (duration_ns > longest_ns && !stripe.longest_ns.compare_exchange_weak(longest_ns, duration_ns)) continue;
    if (!stripe.has_counts) stripe.has_counts = true;
  }

  // Takes the counts so far, and calls send(name, longest, buckets) for each name that has any.
  using Send = std::function<void(uint16_t, uint64_t, std::span<const recording::BucketCount>)>;
  void take_counts(const Send& send);

 private:
  SpanTable& table_;
  NameTables& tables_;
  std::mutex mutex_;
  std::map<std::pair<Origin, std::string>, uint16_t> numbers_;
  size_t from_java_ = 0;
  std::atomic<uint32_t> count_{1};
};

}  // namespace hotseam::agent
