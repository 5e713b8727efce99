// Loads that may fault, at the cost of a plain one. Each follows a no-op that says where to go on if it does: the fault
// handler knows that no-op by its first four bytes, finds the distance from the load in the other four, and sets the
// carry flag.
#pragma once

#include <ucontext.h>

#include <array>
#include <cstddef>
#include <cstdint>

// (to, from, unused, size). It gives 0 after a fault.
extern "C" uint64_t hotseam_guarded_copy(void* to, uint64_t from, uint64_t unused, size_t size);

namespace hotseam::unwind {

constexpr uint32_t kGuardOpcode = 0xed841f0f;  // nopl DISTANCE(%rbp,%rbp,8), which no assembler pads with

// Not asm goto, whose outputs GCC 12.2 compiles wrongly. With no `inline`, its five lines keep callers from inlining.
#define HOTSEAM_GUARDED(instruction)                          \
  asm volatile inline(                                        \
      "clc\n.long %c[guard], 2f - 1f\n1: " instruction "\n2:" \
      : [to] "=r"(loaded), "=@ccc"(failed)                    \
      : [from] "m"(*reinterpret_cast<const Bytes*>(address)), [guard] "i"(static_cast<int32_t>(kGuardOpcode)))

template <class T>
[[gnu::always_inline]] inline bool guarded_load(uint64_t address, T& value) {
  using Bytes = std::array<char, sizeof value>;
  uint64_t loaded = 0;
  bool failed = false;
  if constexpr (sizeof value == 8) HOTSEAM_GUARDED("movq %[from], %[to]");
  if constexpr (sizeof value == 4) HOTSEAM_GUARDED("movl %[from], %k[to]");
  if constexpr (sizeof value == 2) HOTSEAM_GUARDED("movzwl %[from], %k[to]");
  if constexpr (sizeof value == 1) HOTSEAM_GUARDED("movzbl %[from], %k[to]");
  if (failed) [[unlikely]]
    return false;
  value = static_cast<T>(loaded);
  return true;
}

#undef HOTSEAM_GUARDED

// For a fault in our own code. False if that was not a guarded load.
inline bool skip_guarded_load(ucontext_t& context) {
  constexpr greg_t kCarry = 1;
  greg_t& pc = context.uc_mcontext.gregs[REG_RIP];
  std::array<uint32_t, 2> guard{};
  __builtin_memcpy(guard.data(), reinterpret_cast<const void*>(pc - sizeof guard), sizeof guard);
  if (guard[0] != kGuardOpcode) return false;
  context.uc_mcontext.gregs[REG_EFL] |= kCarry;
  pc += static_cast<int32_t>(guard[1]);
  return true;
}

}  // namespace hotseam::unwind
