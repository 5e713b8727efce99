// Linking watched_heap.cpp replaces operator new, so that a test can count allocations and make them fail.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hotseam::test {

// Which allocations fail, counted from 0 over all threads.
struct Shortage {
  uint64_t first = UINT64_MAX;
  bool lasts = false;  // and all later ones
};

// Watches for as long as it lives. There is one at a time.
class WatchedHeap {
 public:
  explicit WatchedHeap(Shortage shortage = {});
  WatchedHeap(const WatchedHeap&) = delete;
  WatchedHeap& operator=(const WatchedHeap&) = delete;
  ~WatchedHeap();

  // These two are of the latest watch, which may have ended.
  static bool has_refused();
  static uint64_t bytes_requested();

  // Of the whole program.
  static int64_t live_blocks();
  // Counts a request, for other ways to allocate.
  static bool grants(size_t size);
};

}  // namespace hotseam::test
