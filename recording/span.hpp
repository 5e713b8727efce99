#pragma once

#include <cstdint>
#include <vector>

#include "base/latency_buckets.hpp"
#include "recording/labels.hpp"

namespace hotseam::recording {

constexpr uint32_t kNoSpan = UINT32_MAX;

// A named stretch of one thread's work. A recording has those with a sample, and a weighted choice of all.
struct Span {
  Word name = 0;
  uint32_t thread = 0;   // a virtual thread's first known carrier
  int64_t begin_ns = 0;  // negative if it began before the recording did
  uint64_t duration_ns = 0;
  uint32_t labels = 0;
  uint32_t parent = kNoSpan;
  uint64_t weight = 0;    // how many spans it stands for; 0 if it is only here for its samples
  bool has_ended = true;  // else the duration is up to its last sample
  bool is_task = false;   // work for its parent, on another thread
  bool is_short = false;  // than the time of its trace=, so it is only what slow ones are compared with

  uint64_t end_ns() const { return static_cast<uint64_t>(begin_ns) + duration_ns; }
};

// Calls visit(index, is_own) for a span and each one around it, until that gives true. `is_own` is false beyond a task,
// where the thread is another. Tasks themselves are passed over.
template <class Visitor>
bool any_enclosing(const std::vector<Span>& spans, uint32_t innermost, Visitor visit) {
  constexpr int kMostSteps = 64;  // a damaged file may have a cycle
  bool is_own = true;
  for (int step = 0; innermost != kNoSpan && step < kMostSteps; ++step, innermost = spans[innermost].parent) {
    if (spans[innermost].is_task) {
      is_own = false;
    } else if (visit(innermost, is_own)) {
      return true;
    }
  }
  return false;
}

struct BucketCount {
  uint32_t bucket = 0;
  uint64_t count = 0;
};

// Every span of one name that ended in a stretch of time.
struct SpanCounts {
  Word name = 0;
  uint64_t time_ns = 0;  // the middle of that stretch
  uint64_t longest_ns = 0;
  std::vector<BucketCount> buckets;  // rising
};

}  // namespace hotseam::recording
