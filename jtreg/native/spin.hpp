#pragma once

#include <cstdint>

namespace subject {

// Work that the compiler cannot remove, in the frame of its caller.
[[gnu::always_inline]] inline void spin(int64_t rounds) {
  for (int64_t i = 0; i < rounds; ++i) asm volatile("");
}

}  // namespace subject
