#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>

namespace hotseam::agent {

// The sampled blocks that are not known to be freed. It has no lock, and zeroed memory is an empty one. Only the thread
// that owns a block adds or takes its address.
//
// The recording knows a block by its place here, not by its address, and a place is released only once the news of the
// free is on its way. So that news may come late, even after another thread has been given the same address.
template <int kBucketBits>
class LiveTable {
 public:
  using Place = uint32_t;
  static constexpr Place kBuckets = 1U << kBucketBits;
  static constexpr Place kDepth = 32;

  // One load, and false for nearly all addresses that are not here.
  bool may_hold(uintptr_t address) const { return used_[bucket_of(address)].load(std::memory_order_relaxed) != 0; }
  bool holds(uintptr_t address) const { return find(address).has_value(); }

  // Nothing if its bucket is full.
  std::optional<Place> add(uintptr_t address) {
    const Place bucket = bucket_of(address);
    uint32_t used = used_[bucket].load(std::memory_order_relaxed);
    do {
      if (used == ~0U) return std::nullopt;
    } while (!used_[bucket].compare_exchange_weak(used, used | (used + 1), std::memory_order_acquire));
    const Place place = std::countr_one(used) * kBuckets + bucket;
    put_back(place, address);
    return place;
  }

  // Forgets the address and keeps its place, for `release`, `put_back` or `postpone`.
  std::optional<Place> take(uintptr_t address) {
    const std::optional<Place> place = find(address);
    if (place) put_back(*place, kNone);
    return place;
  }

  void put_back(Place place, uintptr_t address) { addresses_[place].store(address, std::memory_order_release); }
  void postpone(Place place) { put_back(place, kPostponed); }
  void release(Place place) {
    put_back(place, kNone);
    used_[place % kBuckets].fetch_and(~(1U << place / kBuckets), std::memory_order_release);
  }

  // For one thread at a time. They stay postponed until they are released.
  template <class Visitor>
  void for_each_postponed(Visitor visit) const {
    for (Place bucket = 0; bucket < kBuckets; ++bucket) {
      for (uint32_t used = used_[bucket].load(std::memory_order_relaxed); used != 0; used &= used - 1) {
        const Place place = std::countr_zero(used) * kBuckets + bucket;
        if (addresses_[place].load(std::memory_order_acquire) == kPostponed) visit(place);
      }
    }
  }

 private:
  static constexpr uintptr_t kNone = 0;
  static constexpr uintptr_t kPostponed = 1;

  static Place bucket_of(uintptr_t address) { return address * 0x9e3779b97f4a7c15 >> (64 - kBucketBits); }

  std::optional<Place> find(uintptr_t address) const {
    if (address <= kPostponed) return std::nullopt;
    const Place bucket = bucket_of(address);
    for (uint32_t used = used_[bucket].load(std::memory_order_relaxed); used != 0; used &= used - 1) {
      const Place place = std::countr_zero(used) * kBuckets + bucket;
      if (addresses_[place].load(std::memory_order_relaxed) == address) return place;
    }
    return std::nullopt;
  }

  std::array<std::atomic<uint32_t>, kBuckets> used_;  // a bit for each of a bucket's places
  // All buckets' first places lie together, so that a table with few blocks touches few pages.
  std::array<std::atomic<uintptr_t>, size_t{kBuckets} * kDepth> addresses_;
};

}  // namespace hotseam::agent
