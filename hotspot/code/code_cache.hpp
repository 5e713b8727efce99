#pragma once

#include <algorithm>
#include <array>

#include "hotspot/layout/vm_layout.hpp"

namespace hotseam::hotspot {

template <Memory M>
CodeExtent read_code_extent(const M& memory, const VmLayout& layout) {
  Reads in(memory);
  CodeExtent code;
  const VmLayout::CodeCache& cache = layout.code_cache;
  const Address heaps = in.word(cache.heaps);
  const size_t count = cache.one_heap ? 1 : std::min<size_t>(in.u32(heaps + cache.array_length), code.heaps.size());
  for (size_t i = 0; i < count; ++i) {
    const Address heap = cache.one_heap ? heaps : in.word(in.word(heaps + cache.array_data) + i * kWord);
    const AddressRange range{in.word(heap + cache.reserved_start), in.word(heap + cache.reserved_end)};
    if (!in.ok() || range.start == 0 || range.end <= range.start) break;
    code.heaps[i] = {heap, range};
    code.range = {i == 0 ? range.start : std::min(code.range.start, range.start), std::max(code.range.end, range.end)};
  }

  const Address queue = in.word(layout.interpreter.code);
  code.interpreter.start = in.word(queue + layout.interpreter.buffer);
  code.interpreter.end = code.interpreter.start + in.u32(queue + layout.interpreter.buffer_size);
  code.call_stub_return = in.word(layout.call_stub_return);
  return code;
}

// The JVM's generated code. Sampling starts before any of it exists, so until the JVM has started it is read afresh.
template <Memory M>
class CodeCache {
 public:
  CodeCache(const M& memory, const VmLayout& layout)
      : memory_(memory),
        layout_(layout),
        extent_(layout.if_started() != nullptr ? layout.started.code : read_code_extent(memory, layout)) {}

  AddressRange range() const { return extent_.range; }
  AddressRange interpreter() const { return extent_.interpreter; }
  Address call_stub_return() const { return extent_.call_stub_return; }

  // The CodeBlob that holds `pc`, or 0.
  Address blob_at(Address pc) const {
    for (const Heap& heap : extent_.heaps) {
      if (heap.range.contains(pc)) return blob_in(heap, pc);
    }
    return 0;
  }

  // Without the JVM's lock, so a blob that comes or goes meanwhile may be missed. It ends when `visit` gives false.
  template <class Visitor>
  void for_each_blob(Visitor visit) const {
    for (const Heap& heap : extent_.heaps) {
      if (!for_each_blob_in(heap, visit)) return;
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
  using Heap = CodeExtent::Heap;

  template <class Visitor>
  bool for_each_blob_in(const Heap& heap, Visitor& visit) const {
    Reads in(memory_);
    const Address map = in.word(heap.address + layout_.code_cache.segment_map);
    const uint32_t bits = in.u32(heap.address + layout_.code_cache.segment_bits) % 32;
    std::array<uint8_t, 256> steps_back{};
    // It ends at the first read that fails: of the map, or of the heap, whose committed part may end sooner.
    for (Address first = 0; first << bits < heap.range.end - heap.range.start && in.ok(); first += steps_back.size()) {
      if (!memory_.copy(map + first, steps_back.data(), steps_back.size())) break;
      for (size_t i = 0; i < steps_back.size() && in.ok(); ++i) {
        if (steps_back[i] != 0) continue;
        const Address blob = heap.range.start + ((first + i) << bits) + layout_.code_cache.block_header_size;
        if (heap.range.contains(blob) && in.u8(blob + layout_.code_cache.block_used) == 1 && !visit(blob)) return false;
      }
    }
    return true;
  }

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
  CodeExtent extent_;
};

}  // namespace hotseam::hotspot
