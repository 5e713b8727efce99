#include "hotspot/heap/heap_sampler.hpp"

#include <algorithm>
#include <atomic>

#include "hotspot/layout/vm_flags.hpp"

namespace hotseam::hotspot {
namespace {

std::atomic_ref<uint64_t> shared_word(Address address) {
  return std::atomic_ref(*reinterpret_cast<uint64_t*>(address));
}

}  // namespace

Result<HeapSamplerLayout> read_heap_sampler_layout(const VmStructs& structs, const VmLayout& vm, int jdk_version) {
  VmLookup lookup(structs);
  const Offset buffer = lookup.offset({"Thread::_tlab"});
  const auto in_buffer = [&](std::string_view field) { return static_cast<Offset>(buffer + lookup.offset({field})); };
  HeapSamplerLayout layout{.allocated_bytes = lookup.offset({"Thread::_allocated_bytes"}),
                           .buffer_start = in_buffer("ThreadLocalAllocBuffer::_start"),
                           .buffer_top = in_buffer("ThreadLocalAllocBuffer::_top"),
                           .buffer_end = in_buffer("ThreadLocalAllocBuffer::_end"),
                           .counts_exactly = jdk_version >= 25 || !flag_is_on(vm, "UseTLAB")};
  layout.is_bypassed = jdk_version < 20 && !flag_is_on(vm, "UseTLAB") &&
                       (flag_is_on(vm, "UseSerialGC") || flag_is_on(vm, "UseParallelGC"));
  // These two are not exported, and lie next to fields that are.
  layout.distance = static_cast<Offset>(layout.allocated_bytes + kWord);
  if (jdk_version < 17 && !layout.counts_exactly)
    layout.planned_bytes = static_cast<Offset>(in_buffer("ThreadLocalAllocBuffer::_number_of_refills") - kWord);
  return lookup.if_complete(layout);
}

// The JVM is late only after an allocation outside the buffer that is smaller than the distance. Such allocations go by
// unseen, up to the distance in all, and so does the rest of that buffer.
uint64_t safe_distance(uint64_t bytes, uint64_t free) {
  // Until half of the free bytes are used, whatever does not fit is as large as the distance.
  const uint64_t with_none_outside = std::min(bytes, free / 2);
  const uint64_t with_buffer_used_up = bytes > free ? std::min(bytes - free, free) : 0;
  // One of those two holds for a buffer of any size, so small buffers need not each end in a callback.
  const uint64_t with_any_buffer = bytes / 3;
  return std::max({with_none_outside, with_buffer_used_up, with_any_buffer});
}

std::optional<AllocationState> ThreadHeapSampler::state() const {
  constexpr uint64_t kLargestBuffer = uint64_t{1} << 35;
  const uint64_t before = shared_word(thread_ + layout_.allocated_bytes);
  const Address end = shared_word(thread_ + layout_.buffer_end);
  const Address top = shared_word(thread_ + layout_.buffer_top);
  const Address start = shared_word(thread_ + layout_.buffer_start);
  const bool is_whole = start <= top && top <= end && end - start <= kLargestBuffer && (start != 0 || end == 0);
  if (!is_whole || shared_word(thread_ + layout_.allocated_bytes) != before) return std::nullopt;
  return AllocationState{before + (top - start), end, end - top};
}

void ThreadHeapSampler::call_back_within(uint64_t bytes, const AllocationState& now) const {
  // The JVM has just set it from its interval of 0. If not, this is some other field.
  if (distance() > 1) return;
  const uint64_t next = layout_.counts_exactly ? bytes : safe_distance(bytes, now.free);
  shared_word(thread_ + layout_.distance).store(next, std::memory_order_relaxed);
  if (layout_.planned_bytes == kAbsent) return;
  shared_word(thread_ + layout_.planned_bytes).store(std::min(next, now.free), std::memory_order_relaxed);
  end_buffer_after(next, now);
}

void ThreadHeapSampler::call_back_at_once() const {
  clear_distance(distance());
  if (const std::optional<AllocationState> now = state()) end_buffer_after(0, *now);
}

uint64_t ThreadHeapSampler::distance() const {
  return shared_word(thread_ + layout_.distance);
}

void ThreadHeapSampler::clear_distance(uint64_t seen) const {
  shared_word(thread_ + layout_.distance).compare_exchange_strong(seen, 0);
}

// The JVM keeps the true end apart, and goes back to it. The exchange fails if a collection has taken the buffer away.
void ThreadHeapSampler::end_buffer_after(uint64_t bytes, const AllocationState& now) const {
  if (bytes >= now.free) return;
  Address seen = now.buffer_end;
  shared_word(thread_ + layout_.buffer_end).compare_exchange_strong(seen, seen - now.free + bytes / kWord * kWord);
}

}  // namespace hotseam::hotspot
