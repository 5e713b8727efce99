#pragma once

#include <cstdint>
#include <ctime>

namespace subject {

// Work that the compiler cannot remove, in the frame of its caller.
[[gnu::always_inline]] inline void spin(int64_t rounds) {
  for (int64_t i = 0; i < rounds; ++i) asm volatile("");
}

inline int64_t own_cpu_ns() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return used.tv_sec * 1'000'000'000 + used.tv_nsec;
}

}  // namespace subject
