// Loads that may fault, at the cost of a plain one. Each follows an instruction that clears a register, in a form that
// no compiler uses. The fault handler knows it by that, sets the register to 1, and goes on after the load.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstddef>
#include <cstdint>

// (to, from, unused, size). It gives 0 after a fault.
extern "C" uint64_t hotseam_guarded_copy(void* to, uint64_t from, uint64_t unused, size_t size);

namespace hotseam::unwind {

#define HOTSEAM_GUARDED(instruction)                              \
  asm volatile inline("movz %[failed], #0, lsl #48\n" instruction \
                      : [to] "=r"(loaded), [failed] "=&r"(failed) \
                      : [from] "Q"(*reinterpret_cast<const Bytes*>(address)))

template <class T>
[[gnu::always_inline]] inline bool guarded_load(uint64_t address, T& value) {
  using Bytes = std::array<char, sizeof value>;
  uint64_t loaded = 0;
  uint64_t failed = 0;
  if constexpr (sizeof value == 8) HOTSEAM_GUARDED("ldr %[to], %[from]");
  if constexpr (sizeof value == 4) HOTSEAM_GUARDED("ldr %w[to], %[from]");
  if constexpr (sizeof value == 2) HOTSEAM_GUARDED("ldrh %w[to], %[from]");
  if constexpr (sizeof value == 1) HOTSEAM_GUARDED("ldrb %w[to], %[from]");
  if (failed != 0) [[unlikely]]
    return false;
  value = static_cast<T>(loaded);
  return true;
}

#undef HOTSEAM_GUARDED

// For a fault in our own code. False if that was not a guarded load.
inline bool skip_guarded_load(ucontext_t& context) {
  constexpr uint32_t kGuard = 0xd2e0'0000;
  const uint32_t before = *reinterpret_cast<const uint32_t*>(context.uc_mcontext.pc - 4);
  if (before - kGuard > 30) return false;
  context.uc_mcontext.regs[before - kGuard] = 1;
  context.uc_mcontext.pc += 4;
  return true;
}

}  // namespace hotseam::unwind
