#pragma once

#include "base/result.hpp"
#include "unwind/common/memory.hpp"

namespace hotseam::hotspot {

// A call from generated code into the JVM.
struct RuntimeCall {
  unwind::Address operand = 0;  // where the target is written
  bool is_far = false;          // as a whole address, and not as a distance
  unwind::Address target = 0;
};

// Redirects such a call while other threads may be running it. Only a part of the target can change in one step, so a
// trampoline is mapped wherever the call then lands. The trampoline is never unmapped.
class CallPatch {
 public:
  // Each processor has its own definition.
  static Result<CallPatch> prepare(const RuntimeCall& call, void* replacement);

  void apply() const { store(patched_); }
  void restore() const { store(original_); }
  unwind::Address address() const { return place_; }

 private:
  // The change is within the four aligned bytes at `place`.
  CallPatch(unwind::Address place, uint32_t patched);
  void store(uint32_t bits) const;

  // False if the pages there are taken.
  static bool map_trampoline(unwind::Address place, void* target);

  unwind::Address place_;
  uint32_t original_;
  uint32_t patched_;
};

}  // namespace hotseam::hotspot
