#pragma once

#include "base/result.hpp"
#include "hotspot/x86_64/runtime_call.hpp"

namespace hotseam::hotspot {

// Redirects a call in generated code while other threads may be running it. Only one byte changes, since the operand
// may straddle a cache line; a trampoline is mapped wherever the call then lands. The trampoline is never unmapped.
class CallPatch {
 public:
  static Result<CallPatch> prepare(const RuntimeCall& call, void* replacement);

  void apply() const;
  void restore() const;

  unwind::Address address() const { return reinterpret_cast<unwind::Address>(byte_); }

 private:
  CallPatch(uint8_t* byte, uint8_t patched) : byte_(byte), original_(*byte), patched_(patched) {}

  uint8_t* byte_;
  uint8_t original_;
  uint8_t patched_;
};

}  // namespace hotseam::hotspot
