#include "base/held_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace hotseam {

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
