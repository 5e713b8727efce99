// The spans that are open, by Java thread. Each thread changes only its own, with no lock; a signal handler or another
// thread may read them at any time. The table starts as zeroed pages, and lasts as long as the process.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <string_view>

#include "unwind/common/memory.hpp"

namespace hotseam::agent {

constexpr uint32_t kMostOpenSpans = 16;  // on one thread
constexpr uint32_t kMostLabelBytes = 1024;
constexpr uint32_t kMostSpanThreads = 1 << 16;
constexpr uint32_t kMostSpanNames = 4096;

// A virtual thread has its spans wherever it is mounted.
constexpr uint64_t span_key(int tid, uint64_t virtual_id) {
  return virtual_id != 0 ? virtual_id * 2 + 1 : static_cast<uint64_t>(tid) * 2;
}

struct OpenSpan {
  uint64_t id;  // the low 16 bits are its thread's slot
  uint64_t parent;
  uint64_t begin_ns;
  uint16_t name;
  uint16_t labels_begin;  // those of the spans around it come first
  uint16_t labels_end;
  bool is_task;  // it hides the spans around it
};

// It is followed by the value. A later label replaces an earlier one with the same key, and an empty one removes it.
struct LabelHead {
  uint16_t key;
  uint16_t size;
};

// A thread's spans at one moment: a Head, the OpenSpans from the outermost, and their labels.
struct SpanSnapshot {
  struct Head {
    uint32_t tid;
    uint32_t depth;
  };

  uint32_t size;
  std::array<char, sizeof(Head) + kMostOpenSpans * sizeof(OpenSpan) + kMostLabelBytes> bytes;

  std::string_view view() const { return {bytes.data(), size}; }
  void append(const void* data, size_t count) {
    __builtin_memcpy(bytes.data() + size, data, count);
    size += count;
  }
};

struct alignas(64) ThreadSpans {
  std::atomic<uint64_t> key;  // 0 while it is free
  std::atomic<uint32_t> depth;
  std::atomic<uint32_t> version;    // it grows before anything is overwritten, and is odd while labels move
  std::atomic<uint32_t> sampled;    // a bit for each level
  std::atomic<uint32_t> abandoned;  // the same: another thread has closed it
  std::atomic<uint32_t> next_free;
  std::atomic<int> tid;                      // for a virtual thread, its carrier's when its first span began
  std::atomic<unwind::Address> java_thread;  // of a platform thread
  std::atomic<unwind::Address> reference;    // to a virtual thread: a weak one of JNI
  uint64_t serials;
  bool is_entering;     // the innermost span's method waits for its monitor
  uint64_t entered_ns;  // when that wait ended, while the span lies just past `depth`; else 0
  std::array<OpenSpan, kMostOpenSpans> open;
  std::array<char, kMostLabelBytes> labels;

  uint32_t visible_depth() const {
    return std::min<uint32_t>(depth.load(std::memory_order_acquire), std::countr_zero(abandoned.load()));
  }

  // The spans from `first` up to `end`, with all the labels that the last of them has.
  void copy(uint32_t first, uint32_t end, SpanSnapshot& snapshot) const {
    const SpanSnapshot::Head head{static_cast<uint32_t>(tid.load(std::memory_order_relaxed)), end - first};
    snapshot.size = 0;
    snapshot.append(&head, sizeof head);
    snapshot.append(&open[first], head.depth * sizeof(OpenSpan));
    const uint32_t to = std::min<uint32_t>(open[end - 1].labels_end, kMostLabelBytes);
    const uint32_t from = std::min<uint32_t>(open[first_visible(end)].labels_begin, to);
    snapshot.append(labels.data() + from, to - from);
  }

  uint32_t first_visible(uint32_t end) const {
    uint32_t first = end - 1;
    while (first != 0 && !open[first].is_task) --first;
    return first;
  }
};

class SpanTable {
 public:
  ThreadSpans& at(uint32_t slot) { return threads_[slot % kMostSpanThreads]; }
  uint32_t slot_of(const ThreadSpans& spans) const { return &spans - threads_.data(); }
  // Slot 0 is nobody's, and those past this one have never been used.
  uint32_t last_slot() const { return std::min(last_slot_.load(), kMostSpanThreads - 1); }

  ThreadSpans* find(uint64_t key) {
    for (const std::atomic<uint64_t>& entry : bucket_of(key)) {
      const uint64_t value = entry.load(std::memory_order_acquire);
      if (value / kMostSpanThreads == key) return &threads_[value % kMostSpanThreads];
    }
    return nullptr;
  }

  // Null if there is no room.
  ThreadSpans* claim(uint64_t key) {
    const uint32_t slot = take_slot();
    if (slot == 0) return nullptr;
    threads_[slot].key.store(key, std::memory_order_relaxed);
    for (std::atomic<uint64_t>& entry : bucket_of(key)) {
      uint64_t none = 0;
      if (entry == 0 && entry.compare_exchange_strong(none, key * kMostSpanThreads + slot)) return &threads_[slot];
    }
    give_back(slot);
    return nullptr;
  }

  // Its thread does this, or any other once that has ended.
  void release(uint64_t key) {
    for (std::atomic<uint64_t>& entry : bucket_of(key)) {
      uint64_t value = entry;
      if (value / kMostSpanThreads == key && entry.compare_exchange_strong(value, 0)) {
        return give_back(value % kMostSpanThreads);
      }
    }
  }

  // For a sample: the spans are then written when they end. It is empty if the thread has none.
  void take_snapshot(uint64_t key, SpanSnapshot& snapshot) {
    ThreadSpans* spans = find(key);
    if (spans == nullptr || !read(*spans, kMostOpenSpans, snapshot) || spans->key != key) {
      snapshot.size = 0;
      return;
    }
    const uint32_t end = std::max(spans->visible_depth(), 1U);
    const OpenSpan& outermost = spans->open[spans->first_visible(end)];
    spans->sampled |= (1U << end) - 1;
    if (!outermost.is_task) return;
    ThreadSpans& origin = at(outermost.parent);
    for (uint32_t level = 0; level < origin.visible_depth(); ++level) {
      if (origin.open[level].id == outermost.parent) origin.sampled |= (2U << level) - 1;
    }
  }

  // Reads at most `most_depth` levels. False if there are none, or they would not stand still.
  static bool read(const ThreadSpans& spans, uint32_t most_depth, SpanSnapshot& snapshot) {
    constexpr int kMostTries = 3;
    for (int tries = 0; tries < kMostTries; ++tries) {
      const uint32_t version = spans.version.load(std::memory_order_acquire);
      const uint32_t end = std::min(spans.visible_depth(), most_depth);
      if (end == 0) return false;
      spans.copy(spans.first_visible(end), end, snapshot);
      std::atomic_thread_fence(std::memory_order_acquire);
      if (version % 2 == 0 && spans.version.load(std::memory_order_relaxed) == version) return true;
    }
    return false;
  }

  // Names of spans and keys of labels. Each is set before its number is used, and never changes.
  std::array<std::string_view, kMostSpanNames> names;

 private:
  using Bucket = std::array<std::atomic<uint64_t>, 16>;

  Bucket& bucket_of(uint64_t key) { return index_[mix(0, key) % index_.size()]; }

  // The last to be freed comes first, so that few pages are touched. The upper half of `free_` counts its changes.
  uint32_t take_slot() {
    for (uint64_t head = free_; static_cast<uint32_t>(head) != 0;) {
      const auto slot = static_cast<uint32_t>(head);
      if (free_.compare_exchange_weak(head, ((head >> 32) + 1) << 32 | threads_[slot].next_free)) return slot;
    }
    const uint32_t slot = last_slot_ < kMostSpanThreads ? ++last_slot_ : 0;
    return slot < kMostSpanThreads ? slot : 0;
  }

  void give_back(uint32_t slot) {
    ThreadSpans& spans = threads_[slot];
    spans.depth.store(0, std::memory_order_relaxed);
    spans.key.store(0, std::memory_order_relaxed);
    uint64_t head = free_;
    do {
      spans.next_free.store(static_cast<uint32_t>(head), std::memory_order_relaxed);
    } while (!free_.compare_exchange_weak(head, ((head >> 32) + 1) << 32 | slot));
  }

  std::array<ThreadSpans, kMostSpanThreads> threads_;
  alignas(64) std::array<Bucket, kMostSpanThreads / 4> index_;  // a key and a slot
  std::atomic<uint64_t> free_;
  std::atomic<uint32_t> last_slot_;
};

}  // namespace hotseam::agent
