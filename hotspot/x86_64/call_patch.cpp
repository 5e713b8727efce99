#include "hotspot/x86_64/call_patch.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstring>

namespace hotseam::hotspot {
namespace {

using unwind::Address;

constexpr Address kPageSize = 4096;
// jmp *0(%rip), and the address.
constexpr std::array<uint8_t, 6> kJumpThroughNextWord{0xff, 0x25, 0, 0, 0, 0};
constexpr Address kTrampolineSize = kJumpThroughNextWord.size() + unwind::kWord;

bool map_trampoline(Address place, void* target) {
  void* start = reinterpret_cast<void*>(place / kPageSize * kPageSize);
  const size_t size = (place % kPageSize + kTrampolineSize + kPageSize - 1) / kPageSize * kPageSize;
  void* mapped = mmap(start, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  if (mapped == MAP_FAILED) return false;
  // Kernels before 4.17 take the address as a hint.
  if (mapped == start) {
    auto* code = reinterpret_cast<uint8_t*>(place);
    std::memcpy(code, kJumpThroughNextWord.data(), kJumpThroughNextWord.size());
    std::memcpy(code + kJumpThroughNextWord.size(), &target, sizeof target);
    if (mprotect(start, size, PROT_READ | PROT_EXEC) == 0) return true;
  }
  munmap(mapped, size);
  return false;
}

// Where the call lands if the byte that we change has this value.
Address landing_of(const RuntimeCall& call, uint8_t byte) {
  if (call.is_far) return (call.target & ~(Address{0xff} << 32)) | Address{byte} << 32;
  const Address next = call.operand + 4;
  return next + static_cast<int32_t>((static_cast<uint32_t>(call.target - next) & 0xffffff) | uint32_t{byte} << 24);
}

}  // namespace

Result<CallPatch> CallPatch::prepare(const RuntimeCall& call, void* replacement) {
  auto* byte = reinterpret_cast<uint8_t*>(call.operand + (call.is_far ? 4 : 3));
  // The lowest places first, since the main thread's stack may need the room above the libraries.
  for (int step = 0; step < 256; ++step) {
    const auto value = static_cast<uint8_t>(call.is_far ? step : step + 128);
    if (value != *byte && map_trampoline(landing_of(call, value), replacement)) return CallPatch(byte, value);
  }
  return Error{"no page within the call's reach is free and may be executable"};
}

void CallPatch::apply() const {
  std::atomic_ref(*byte_).store(patched_);
}

void CallPatch::restore() const {
  std::atomic_ref(*byte_).store(original_);
}

}  // namespace hotseam::hotspot
