#pragma once

#include <sys/syscall.h>

#include "unwind/common/system_call_words.hpp"

namespace hotseam::unwind {

// Goes straight to the kernel, past any interposed library, and leaves errno alone. A failure is -errno.
template <class... Arguments>
long system_call(long number, Arguments... arguments) {
  const long values[6] = {as_system_call_word(arguments)...};
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = values[0];
  register long x1 asm("x1") = values[1];
  register long x2 asm("x2") = values[2];
  register long x3 asm("x3") = values[3];
  register long x4 asm("x4") = values[4];
  register long x5 asm("x5") = values[5];
  asm volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
  return x0;
}

}  // namespace hotseam::unwind
