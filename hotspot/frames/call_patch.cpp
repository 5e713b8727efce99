#include "hotspot/frames/call_patch.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstring>

#include "unwind/arch.hpp"

namespace hotseam::hotspot {
namespace {

// Where instructions have a cache of their own, every core must fetch them again.
void flush_instructions(unwind::Address start, size_t size) {
  __builtin___clear_cache(reinterpret_cast<char*>(start), reinterpret_cast<char*>(start + size));
}

}  // namespace

CallPatch::CallPatch(unwind::Address place, uint32_t patched)
    : place_(place), original_(*reinterpret_cast<const uint32_t*>(place)), patched_(patched) {}

void CallPatch::store(uint32_t bits) const {
  std::atomic_ref(*reinterpret_cast<uint32_t*>(place_)).store(bits);
  flush_instructions(place_, sizeof bits);
}

bool CallPatch::map_trampoline(unwind::Address place, void* target) {
  const size_t page = unwind::page_size();
  const size_t length = unwind::kTrampoline.size() + sizeof target;
  void* start = reinterpret_cast<void*>(place / page * page);
  const size_t size = (place % page + length + page - 1) / page * page;
  // The address is a hint, which the kernel follows if those pages are free.
  void* mapped = mmap(start, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return false;
  if (mapped == start) {
    auto* code = reinterpret_cast<uint8_t*>(place);
    std::memcpy(code, unwind::kTrampoline.data(), unwind::kTrampoline.size());
    std::memcpy(code + unwind::kTrampoline.size(), &target, sizeof target);
    flush_instructions(place, length);
    if (mprotect(start, size, PROT_READ | PROT_EXEC) == 0) return true;
  }
  munmap(mapped, size);
  return false;
}

}  // namespace hotseam::hotspot
