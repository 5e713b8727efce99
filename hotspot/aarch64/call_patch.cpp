// Only the instruction that gives bits 32 to 47 of the target changes. A core fetches an instruction whole, so it runs
// the old call or the new one.
#include "hotspot/frames/call_patch.hpp"

namespace hotseam::hotspot {

Result<CallPatch> CallPatch::prepare(const RuntimeCall& call, void* replacement) {
  constexpr uint32_t kImmediate = 0xffff << 5;
  const uint32_t present = *reinterpret_cast<const uint32_t*>(call.operand);
  // Above the Java heap, which likes the first 32 GB, and within the 39 bits that every kernel gives.
  for (uint32_t high = 64; high < 128; ++high) {
    const uint32_t patched = (present & ~kImmediate) | high << 5;
    const unwind::Address landing = (call.target & UINT32_MAX) | unwind::Address{high} << 32;
    if (patched != present && map_trampoline(landing, replacement)) return CallPatch(call.operand, patched);
  }
  return Error{"no page within the call's reach is free and may be executable"};
}

}  // namespace hotseam::hotspot
