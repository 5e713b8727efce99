#pragma once

#include <sys/syscall.h>

#include "unwind/common/system_call_words.hpp"

namespace hotseam::unwind {

// Goes straight to the kernel, past any interposed library, and leaves errno alone. A failure is -errno.
template <class... Arguments>
long system_call(long number, Arguments... arguments) {
  const long values[6] = {as_system_call_word(arguments)...};
  register long fourth asm("r10") = values[3];
  register long fifth asm("r8") = values[4];
  register long sixth asm("r9") = values[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(values[0]), "S"(values[1]), "d"(values[2]), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
}

}  // namespace hotseam::unwind
