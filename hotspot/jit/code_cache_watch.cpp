#include "hotspot/jit/code_cache_watch.hpp"

namespace hotseam::hotspot {

bool CodeCacheWatch::is_full(const JitView& view, uint64_t now_ns) {
  constexpr uint32_t kCompiling = 1;
  // The JVM raises its thresholds steeply as the free part shrinks, so a cache may never quite fill.
  constexpr Address kLittlePart = 25;
  // Counting takes about a thousandth of this.
  constexpr uint64_t kNsForEachByte = 10;
  const JitLayout& jit = view.jit;
  const CodeExtent& code = view.vm.started.code;
  JitView::Reader in(view.memory);
  const auto has_grown_fully = [&](const CodeExtent::Heap& heap) {
    const Address spare = jit.bytes_kept_free + (heap.range.end - heap.range.start) / kLittlePart;
    return heap.address != 0 && in.word(heap.address + jit.committed_end) + spare >= heap.range.end;
  };
  if (!jit.has_c1 || std::ranges::none_of(code.heaps, has_grown_fully)) return false;
  // Only now, since it reads libjvm's file.
  if (!compiles_new_jobs_) {
    compiles_new_jobs_ = LocalSymbols(jit.libjvm).address_of("_ZN13CompileBroker24_should_compile_new_jobsE");
  }
  if (in.u8(jit.use_compiler) == 0 || (*compiles_new_jobs_ != 0 && in.u32(*compiles_new_jobs_) != kCompiling))
    return true;
  if (now_ns < next_count_ns_) return has_little_room_;
  const Address size = code.range.end - code.range.start;
  Address used = jit.bytes_kept_free;
  view.code.for_each_blob([&](Address blob) {
    used += view.code.range_of(blob).end - blob + view.vm.code_cache.block_header_size;
    return true;
  });
  next_count_ns_ = now_ns + size * kNsForEachByte;
  return has_little_room_ = used + size / kLittlePart > size;
}

}  // namespace hotseam::hotspot
