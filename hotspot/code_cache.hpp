#pragma once

#include <algorithm>
#include <array>

#include "hotspot/vm_layout.hpp"

namespace hotseam::hotspot {

// The JVM's generated code. It is read afresh for each walk, since sampling starts before any of it exists.
template <Memory M>
class CodeCache {
 public:
  CodeCache(const M& memory, const VmLayout& layout) : memory_(memory), layout_(layout) {
    Reads in(memory);
    const VmLayout::CodeCache& cache = layout.code_cache;
    const Address heaps = in.word(cache.heaps);
    const size_t count = cache.one_heap ? 1 : std::min<size_t>(in.u32(heaps + cache.array_length), heaps_.size());
    for (size_t i = 0; i < count; ++i) {
      const Address heap = cache.one_heap ? heaps : in.word(in.word(heaps + cache.array_data) + i * kWord);
      const AddressRange range{in.word(heap + cache.reserved_start), in.word(heap + cache.reserved_end)};
      if (!in.ok() || range.start == 0 || range.end <= range.start) break;
      heaps_[i] = {heap, range};
      range_ = {i == 0 ? range.start : std::min(range_.start, range.start), std::max(range_.end, range.end)};
    }

    const Address queue = in.word(layout.interpreter.code);
    interpreter_.start = in.word(queue + layout.interpreter.buffer);
    interpreter_.end = interpreter_.start + in.u32(queue + layout.interpreter.buffer_size);
    call_stub_return_ = in.word(layout.call_stub_return);
  }

  AddressRange range() const { return range_; }
  AddressRange interpreter() const { return interpreter_; }
  Address call_stub_return() const { return call_stub_return_; }

  // The CodeBlob that holds `pc`, or 0.
  Address blob_at(Address pc) const {
    for (const Heap& heap : heaps_) {
      if (heap.range.contains(pc)) return blob_in(heap, pc);
    }
    return 0;
  }

  // Without the JVM's lock, so a blob that comes or goes meanwhile may be missed. It ends when `visit` gives false.
  template <class Visitor>
  void for_each_blob(Visitor visit) const {
    for (const Heap& heap : heaps_) {
      Reads in(memory_);
      const Address map = in.word(heap.address + layout_.code_cache.segment_map);
      const uint32_t bits = in.u32(heap.address + layout_.code_cache.segment_bits) % 32;
      // It ends at the first read that fails: of the map, or of the heap, whose committed part may end sooner.
      for (Address start = heap.range.start; start < heap.range.end && in.ok(); start += Address{1} << bits) {
        const Address blob = start + layout_.code_cache.block_header_size;
        if (in.u8(map + ((start - heap.range.start) >> bits)) != 0 || !in.ok()) continue;
        if (in.u8(blob + layout_.code_cache.block_used) == 1 && !visit(blob)) return;
      }
    }
  }

  bool is_in_use(Address blob) const { return Reads(memory_).u8(blob + layout_.code_cache.block_used) == 1; }

  AddressRange range_of(Address blob) const { return {blob, blob + Reads(memory_).u32(blob + layout_.blob.size)}; }

  // Where the prologue ends.
  Address frame_complete_pc(Address blob) const {
    Reads in(memory_);
    return frame_complete_pc(in, blob);
  }
  Address frame_complete_pc(Reads<M>& in, Address blob) const {
    return layout_.blob.code.in_blob(in, blob) + in.template get<int16_t>(blob + layout_.blob.frame_complete);
  }

 private:
  struct Heap {
    Address address = 0;
    AddressRange range;
  };

  // The segment map has a byte for each segment: how many segments to go back toward the start of its block.
  Address blob_in(const Heap& heap, Address pc) const {
    constexpr uint8_t kFree = 0xff;
    Reads in(memory_);
    const Address map = in.word(heap.address + layout_.code_cache.segment_map);
    const uint32_t bits = in.u32(heap.address + layout_.code_cache.segment_bits) % 32;
    uint64_t segment = (pc - heap.range.start) >> bits;
    for (uint8_t back = 0; (back = in.u8(map + segment)) != 0; segment -= back) {
      if (back == kFree || back > segment) return 0;
    }
    const Address blob = heap.range.start + (segment << bits) + layout_.code_cache.block_header_size;
    return in.ok() && is_in_use(blob) && range_of(blob).contains(pc) ? blob : 0;
  }

  const M& memory_;
  const VmLayout& layout_;
  std::array<Heap, 4> heaps_{};
  AddressRange range_;
  AddressRange interpreter_;
  Address call_stub_return_ = 0;
};

}  // namespace hotseam::hotspot
