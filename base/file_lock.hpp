// The agent holds a lock on each file that it writes. Some file systems have no locks, and there every file seems free.
#pragma once

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "base/file.hpp"

namespace hotseam {

// NFS gives an exclusive lock only through a descriptor that can write.
inline UniqueFd open_to_lock(const std::string& path, int flags = 0) {
  UniqueFd fd = open_file(path, flags | O_RDWR | O_NONBLOCK);
  return fd ? std::move(fd) : open_file(path, flags | O_RDONLY | O_NONBLOCK);
}

// False if another process has a lock on the file.
inline bool try_to_lock(int fd) {
  return flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

// Of a recording. False also for a descriptor that is not open.
inline bool is_being_written(int fd) {
  return flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

}  // namespace hotseam
