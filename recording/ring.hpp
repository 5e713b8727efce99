#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <span>

namespace hotseam::recording {

// A queue of records from many signal handlers to one thread. Writers never wait: when it is full, they are refused.
// Records come out in the order in which they were reserved.
class Ring {
 public:
  // `words` is zeroed, and its size is a power of two.
  explicit Ring(std::span<uint64_t> words) : words_(words) {}

  // Room for `size` bytes, or null. Every reservation must be committed or abandoned.
  void* reserve(size_t size) {
    const uint64_t needed = 1 + words_for(size);
    uint64_t head = head_.load(std::memory_order_relaxed);
    uint64_t padding = 0;
    do {
      const uint64_t until_end = words_.size() - index(head);
      padding = needed > until_end ? until_end : 0;
      if (head + padding + needed > tail_.load(std::memory_order_acquire) + words_.size()) return nullptr;
    } while (!head_.compare_exchange_weak(head, head + padding + needed, std::memory_order_relaxed));
    if (padding != 0) abandon(words_.data() + index(head) + 1, (padding - 1) * sizeof(uint64_t));
    // The reader has cleared what comes next, so it is in another core's cache.
    for (uint64_t ahead = 0; ahead < kWordsFetchedAhead; ahead += kWordsInLine) {
      __builtin_prefetch(words_.data() + index(head + padding + needed + kWordsInLine + ahead), 1);
    }
    return words_.data() + index(head + padding) + 1;
  }

  // For a record that is soon to come.
  [[gnu::always_inline]] void fetch_head_ahead() const {
    __builtin_prefetch(&tail_);
    __builtin_prefetch(words_.data() + index(head_.load(std::memory_order_relaxed)), 1);
  }

  // `type` is not 0.
  static void commit(void* record, size_t size, uint32_t type) {
    std::atomic_ref(static_cast<uint64_t*>(record)[-1]).store(uint64_t{type} << 32 | size, std::memory_order_release);
  }
  static void abandon(void* record, size_t size) { commit(record, size, kAbandoned); }

  bool is_half_full() const {
    const uint64_t tail = tail_.load(std::memory_order_relaxed);
    return head_.load(std::memory_order_relaxed) - tail > words_.size() / 2;
  }

  // Every record that was reserved before the first was read has come out once the second has caught up with it.
  uint64_t reserved() const { return head_; }
  uint64_t drained() const { return tail_; }

  // Calls visit(type, data, size) for each record, up to the first that is still being written.
  template <class Visitor>
  void drain(Visitor visit) {
    const uint64_t head = head_.load(std::memory_order_relaxed);
    for (uint64_t tail = tail_.load(std::memory_order_relaxed); tail != head;) {
      uint64_t* record = words_.data() + index(tail);
      const uint64_t header = std::atomic_ref(*record).load(std::memory_order_acquire);
      if (header == 0) return;
      const auto type = static_cast<uint32_t>(header >> 32);
      const auto size = static_cast<uint32_t>(header);
      if (type != kAbandoned) visit(type, reinterpret_cast<const char*>(record + 1), size);
      // Any of these words may be a header next time round.
      std::memset(record, 0, (1 + words_for(size)) * sizeof(uint64_t));
      tail += 1 + words_for(size);
      tail_.store(tail, std::memory_order_release);
    }
  }

 private:
  static constexpr uint32_t kAbandoned = ~0U;
  static constexpr uint64_t kWordsInLine = 8;
  static constexpr uint64_t kWordsFetchedAhead = 32;

  static uint64_t words_for(size_t size) { return (size + sizeof(uint64_t) - 1) / sizeof(uint64_t); }
  uint64_t index(uint64_t position) const { return position & (words_.size() - 1); }

  std::span<uint64_t> words_;
  alignas(64) std::atomic<uint64_t> head_{0};
  alignas(64) std::atomic<uint64_t> tail_{0};
};

}  // namespace hotseam::recording
