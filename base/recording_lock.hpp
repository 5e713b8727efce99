// The agent holds a lock on the recording that it writes.
#pragma once

#include <sys/file.h>

#include <cerrno>

namespace hotseam {

// False also for a descriptor that is not open.
inline bool is_being_written(int fd) {
  return flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

}  // namespace hotseam
