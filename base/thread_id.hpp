#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace hotseam {

// The kernel's id of the current thread. glibc has gettid only from 2.30.
inline int own_tid() {
  return static_cast<int>(syscall(SYS_gettid));
}

}  // namespace hotseam
