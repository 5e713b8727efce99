// Only one byte of the operand changes, since the whole may straddle a cache line.
#include "hotspot/frames/call_patch.hpp"

namespace hotseam::hotspot {
namespace {

using unwind::Address;

// Where the call lands if the byte that we change has this value.
Address landing_of(const RuntimeCall& call, uint8_t byte) {
  if (call.is_far) return (call.target & ~(Address{0xff} << 32)) | Address{byte} << 32;
  const Address next = call.operand + 4;
  return next + static_cast<int32_t>((static_cast<uint32_t>(call.target - next) & 0xffffff) | uint32_t{byte} << 24);
}

}  // namespace

Result<CallPatch> CallPatch::prepare(const RuntimeCall& call, void* replacement) {
  const Address byte = call.operand + (call.is_far ? 4 : 3);
  const Address place = byte / 4 * 4;
  const Address shift = byte % 4 * 8;
  const uint32_t present = *reinterpret_cast<const uint32_t*>(place);
  // The lowest places first, since the main thread's stack may need the room above the libraries.
  for (int step = 0; step < 256; ++step) {
    const auto value = static_cast<uint8_t>(call.is_far ? step : step + 128);
    const uint32_t patched = (present & ~(0xffU << shift)) | uint32_t{value} << shift;
    if (patched != present && map_trampoline(landing_of(call, value), replacement)) return CallPatch(place, patched);
  }
  return Error{"no page within the call's reach is free and may be executable"};
}

}  // namespace hotseam::hotspot
