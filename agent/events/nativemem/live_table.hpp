#pragma once

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>

#include "agent/support/private_heap.hpp"
#include "unwind/arch.hpp"

namespace hotseam::agent {

// The sampled blocks that are not known to be freed. It has no lock, and zeroed memory is an empty table. Only the
// thread that owns a block adds or takes its address.
//
// The recording identifies a block by its place in this table, not by its address. A place is released only after the
// message about the free is sent. So that message may be late, even after malloc has reused the address.
//
// A block whose bucket is full goes to a table with eight times as many buckets, which is mapped when first needed and
// is never unmapped. There may be `kMoreTables` such tables.
template <int kBucketBits, int kMoreTables = 0>
class alignas(4096) LiveTable {
 public:
  using Place = uint32_t;
  static constexpr Place kBuckets = 1U << kBucketBits;
  static constexpr Place kDepth = 31;
  static constexpr Place kPlaces = kBuckets * kDepth;  // the next table's come after these

  // One load, and false for nearly all addresses that are not here.
  bool may_hold(uintptr_t address) const { return used_[bucket_of(address)].load(std::memory_order_relaxed) != 0; }
  bool holds(uintptr_t address) const { return find(address).has_value(); }

  // Nothing if there is no room.
  std::optional<Place> add(uintptr_t address) {
    const Place bucket = bucket_of(address);
    uint32_t used = used_[bucket].load(std::memory_order_relaxed);
    do {
      if ((used | kHasOverflowed) == ~0U) return add_to_next(address);
    } while (!used_[bucket].compare_exchange_weak(used, used | (used + 1), std::memory_order_acquire));
    const Place place = std::countr_one(used) * kBuckets + bucket;
    put_back(place, address);
    return place;
  }

  std::optional<Place> find(uintptr_t address) const {
    if (address <= kPostponed) return std::nullopt;
    const Place bucket = bucket_of(address);
    const uint32_t bits = used_[bucket].load(std::memory_order_acquire);
    for (uint32_t used = bits & ~kHasOverflowed; used != 0; used &= used - 1) {
      const Place place = std::countr_zero(used) * kBuckets + bucket;
      if (addresses_[place].load(std::memory_order_relaxed) == address) return place;
    }
    if constexpr (kMoreTables != 0) {
      if ((bits & kHasOverflowed) != 0) return from_next(next_.load()->find(address));
    }
    return std::nullopt;
  }

  // Forgets the address and keeps its place, for `release`, `put_back` or `postpone`.
  std::optional<Place> take(uintptr_t address) {
    const std::optional<Place> place = find(address);
    if (place) put_back(*place, kNone);
    return place;
  }

  void put_back(Place place, uintptr_t address) {
    if constexpr (kMoreTables != 0) {
      if (place >= kPlaces) return next_.load()->put_back(place - kPlaces, address);
    }
    addresses_[place].store(address, std::memory_order_release);
  }
  void postpone(Place place) { put_back(place, kPostponed); }
  void release(Place place) {
    if constexpr (kMoreTables != 0) {
      if (place >= kPlaces) return next_.load()->release(place - kPlaces);
    }
    put_back(place, kNone);
    used_[place % kBuckets].fetch_and(~(1U << place / kBuckets), std::memory_order_release);
  }

  // For one thread at a time. They stay postponed until they are released.
  template <class Visitor>
  void for_each_postponed(Visitor visit, Place first = 0) const {
    for (Place bucket = 0; bucket < kBuckets; ++bucket) {
      const uint32_t bits = used_[bucket].load(std::memory_order_relaxed);
      for (uint32_t used = bits & ~kHasOverflowed; used != 0; used &= used - 1) {
        const Place place = std::countr_zero(used) * kBuckets + bucket;
        if (addresses_[place].load(std::memory_order_acquire) == kPostponed) visit(first + place);
      }
    }
    if constexpr (kMoreTables != 0) {
      if (const Next* next = next_) next->for_each_postponed(visit, first + kPlaces);
    }
  }

  // Gives the pages back. Meanwhile, other threads may only look.
  void clear() {
    zero_pages(this, sizeof used_ + sizeof addresses_);
    if constexpr (kMoreTables != 0) {
      if (Next* next = next_) next->clear();
    }
  }

 private:
  using Next = LiveTable<kBucketBits + 3, kMoreTables - 1>;

  static constexpr uintptr_t kNone = 0;
  static constexpr uintptr_t kPostponed = 1;
  static constexpr uint32_t kHasOverflowed = 1U << kDepth;

  static Place bucket_of(uintptr_t address) { return address * 0x9e3779b97f4a7c15 >> (64 - kBucketBits); }

  static std::optional<Place> from_next(std::optional<Place> place) {
    return place ? std::optional(kPlaces + *place) : std::nullopt;
  }

  std::optional<Place> add_to_next([[maybe_unused]] uintptr_t address) {
    if constexpr (kMoreTables != 0) {
      if (next_ == nullptr) map_next();
      if (Next* next = next_) {
        used_[bucket_of(address)] |= kHasOverflowed;
        return from_next(next->add(address));
      }
    }
    return std::nullopt;
  }

  // Straight from the kernel, which leaves errno alone.
  void map_next() {
    const long pages = unwind::system_call(SYS_mmap, 0, sizeof(Next), PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages < 0) return;
    unwind::system_call(SYS_madvise, pages, sizeof(Next), MADV_NOHUGEPAGE);
    Next* none = nullptr;
    if (!next_.compare_exchange_strong(none, reinterpret_cast<Next*>(pages)))
      unwind::system_call(SYS_munmap, pages, sizeof(Next));
  }

  std::array<std::atomic<uint32_t>, kBuckets> used_;  // a bit for each of a bucket's places
  // All buckets' first places lie together, so that a table with few blocks touches few pages.
  std::array<std::atomic<uintptr_t>, kPlaces> addresses_;
  alignas(4096) std::atomic<Next*> next_;
};

}  // namespace hotseam::agent
