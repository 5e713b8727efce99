#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace hotseam {

constexpr uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 32);
}

// A fixed-size map for signal handlers: nobody waits or allocates. A full set forgets an entry, and an entry that is
// being written reads as missing. Zeroed memory is an empty cache, so untouched pages cost nothing. Keys are not 0.
template <class Value, size_t kEntries>
class LossyCache {
 public:
  std::optional<Value> find(uint64_t key) {
    for (Entry& entry : set_of(key)) {
      const uint64_t version = word(entry.version).load(std::memory_order_acquire);
      if (word(entry.key).load(std::memory_order_relaxed) != key) continue;
      Words words;
      for (size_t i = 0; i < words.size(); ++i) words[i] = word(entry.value[i]).load(std::memory_order_relaxed);
      std::atomic_thread_fence(std::memory_order_acquire);
      if (version % 2 != 0 || word(entry.version).load(std::memory_order_relaxed) != version) break;
      return std::bit_cast<Value>(words);
    }
    return std::nullopt;
  }

  // For a look-up that is soon to come.
  [[gnu::always_inline]] void fetch_ahead(uint64_t key) { __builtin_prefetch(set_of(key).data()); }

  void put(uint64_t key, const Value& value) {
    Entry& entry = place_for(key);
    uint64_t version = word(entry.version).load(std::memory_order_relaxed);
    if (version % 2 != 0 || !word(entry.version).compare_exchange_strong(version, version + 1)) return;
    // Or a reader could see a new word beside the old version.
    std::atomic_thread_fence(std::memory_order_release);
    const auto words = std::bit_cast<Words>(value);
    word(entry.key).store(key, std::memory_order_relaxed);
    for (size_t i = 0; i < words.size(); ++i) word(entry.value[i]).store(words[i], std::memory_order_relaxed);
    word(entry.version).store(version + 2, std::memory_order_release);
  }

 private:
  static constexpr size_t kWays = 4;
  using Words = std::array<uint64_t, sizeof(Value) / 8>;

  struct Entry {
    uint64_t version;  // odd while it is written
    uint64_t key;
    Words value;
  };
  using Set = std::array<Entry, kWays>;

  static std::atomic_ref<uint64_t> word(uint64_t& place) { return std::atomic_ref<uint64_t>(place); }

  Set& set_of(uint64_t key) { return sets_[mix(0, key) % sets_.size()]; }

  // The key's own entry, else the one written least often: that is an empty one, or each in turn.
  Entry& place_for(uint64_t key) {
    Set& set = set_of(key);
    Entry* oldest = set.data();
    for (Entry& entry : set) {
      if (word(entry.key).load(std::memory_order_relaxed) == key) return entry;
      if (word(entry.version).load() < word(oldest->version).load()) oldest = &entry;
    }
    return *oldest;
  }

  std::array<Set, kEntries / kWays> sets_;
};

}  // namespace hotseam
