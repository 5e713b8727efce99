#include "base/held_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>

namespace hotseam {

// A later file may get both the number and the inode of a closed one. So each is marked with a value that the kernel
// keeps for an open file: the signal for O_ASYNC, which is never sent.
HeldFile::HeldFile(UniqueFd fd) : fd_(std::move(fd)) {
  constexpr int kFirstMark = 40;
  constexpr unsigned kMarks = 24;
  static std::atomic<unsigned> count;
  if (!fd_) return;
  id_ = id_of(fd_.get());
  fcntl(fd_.get(), F_SETSIG, kFirstMark + static_cast<int>(count++ % kMarks));
  mark_ = fcntl(fd_.get(), F_GETSIG);
}

int HeldFile::fd() const {
  if (!fd_ || fcntl(fd_.get(), F_GETSIG) != mark_) return -1;
  // A file server cannot describe a file that was deleted, and then the mark must do, or the descriptor would leak.
  const std::optional<FileId> id = id_of(fd_.get());
  return (id ? id == id_ : mark_ > 0) ? fd_.get() : -1;
}

std::optional<uint64_t> HeldFile::size() const {
  struct stat status {};
  if (fstat(fd(), &status) != 0) return std::nullopt;
  return status.st_size;
}

bool HeldFile::copy_to(int destination, uint64_t size) const {
  std::string block(64 << 10, '\0');
  for (uint64_t at = 0; at < size;) {
    const ssize_t got = pread(fd(), block.data(), std::min<uint64_t>(block.size(), size - at), static_cast<off_t>(at));
    if (got == 0) errno = ENODATA;
    if (got <= 0 || !write_all(destination, std::string_view(block).substr(0, got))) return false;
    at += got;
  }
  return true;
}

}  // namespace hotseam
