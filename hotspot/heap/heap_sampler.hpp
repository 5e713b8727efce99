// Makes the JVM's sampler of allocations call back where the agent wants.
//
// Each thread has a distance to its next callback, and the JVM ends the thread's allocation buffer (TLAB) early there.
// Left alone it is biased. Every new thread seeds the one random generator with its own address, so threads that follow
// each other all draw the same first distance. And before JDK 25 it counts the bytes up to the buffer's end, used or
// not, and forgets those that were used before an allocation outside the buffer.
//
// So the agent sets the JVM's interval to 0, reads the thread's exact count of bytes in each callback, and writes the
// next distance itself.
#pragma once

#include <optional>

#include "hotspot/layout/vm_lookup.hpp"

namespace hotseam::hotspot {

struct HeapSamplerLayout {
  // In a Thread.
  Offset allocated_bytes = 0;  // outside buffers, and in those that it has given up
  Offset distance = 0;
  Offset buffer_start = 0;
  Offset buffer_top = 0;
  Offset buffer_end = 0;
  // What the JVM takes for used when the buffer ends. It is kAbsent if the JVM renews that and the buffer's end after
  // an allocation outside the buffer, as it does from JDK 17.
  Offset planned_bytes = kAbsent;

  bool counts_exactly = false;  // from JDK 25, and without buffers
  bool is_bypassed = false;     // compiled and interpreted code allocates without it
};

Result<HeapSamplerLayout> read_heap_sampler_layout(const VmStructs& structs, const VmLayout& vm, int jdk_version);

// For a JVM that does not count exactly: the longest distance with which it calls back before more than `bytes` have
// gone by unseen, when `free` bytes are left in the thread's buffer.
uint64_t safe_distance(uint64_t bytes, uint64_t free);

struct AllocationState {
  uint64_t allocated;  // by the thread, ever
  Address buffer_end;
  uint64_t free;  // in its buffer
};

// A collection can take a thread's buffer away at any time, even while the thread is in a callback.
class ThreadHeapSampler {
 public:
  ThreadHeapSampler(const HeapSamplerLayout& layout, Address thread) : layout_(layout), thread_(thread) {}

  // Nothing if it sees the buffer change.
  std::optional<AllocationState> state() const;

  // For the current thread, in a callback: the next one comes no later than the allocation that goes past so many more
  // bytes.
  void call_back_within(uint64_t bytes, const AllocationState& now) const;
  // For the current thread, outside a callback.
  void call_back_at_once() const;

  // For any thread. It takes effect when the thread next needs a buffer, and only if the distance is still `seen`.
  uint64_t distance() const;
  void clear_distance(uint64_t seen) const;

 private:
  void end_buffer_after(uint64_t bytes, const AllocationState& now) const;

  const HeapSamplerLayout& layout_;
  Address thread_;
};

}  // namespace hotseam::hotspot
