#pragma once

#include <sys/syscall.h>

#include <cstdint>
#include <type_traits>

namespace hotseam::unwind {

// Goes straight to the kernel, past any interposed library, and leaves errno alone. A failure is -errno.
template <class... Arguments>
long system_call(long number, Arguments... arguments) {
  const auto as_long = [](auto value) {
    if constexpr (std::is_pointer_v<decltype(value)>) {
      return reinterpret_cast<long>(value);
    } else {
      return static_cast<long>(value);
    }
  };
  const long values[6] = {as_long(arguments)...};
  (void)as_long;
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
