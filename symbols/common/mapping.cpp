#include "symbols/common/mapping.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>

#include "base/text.hpp"

namespace hotseam::symbols {

Result<UniqueFd> open_regular_file(const std::string& path) {
  const Error irregular{quote(path) + " is not a regular file"};
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) return irregular;
  // The file may have been replaced since the first check.
  UniqueFd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!fd || fstat(fd.get(), &status) != 0) return system_error("cannot read " + quote(path));
  if (!S_ISREG(status.st_mode)) return irregular;
  return fd;
}

Result<Mapping> Mapping::map(size_t size, int protection, int flags, int fd) {
  Mapping mapping;
  if (size == 0) return mapping;
  void* memory = mmap(nullptr, size, protection, flags, fd, 0);
  if (memory == MAP_FAILED) return system_error("cannot map " + std::to_string((size >> 20) + 1) + " MB");
  mapping.memory_ = {static_cast<char*>(memory), Unmap{size}};
  return mapping;
}

Result<Mapping> Mapping::of_file(int fd) {
  struct stat status {};
  if (fstat(fd, &status) != 0) return system_error("cannot get its size");
  return map(status.st_size, PROT_READ, MAP_PRIVATE, fd);
}

Result<Mapping> Mapping::of_zeros(size_t size) {
  auto mapping = map(size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  // Huge pages save page faults, which are a good part of the cost of inflating.
  if (mapping && size > 0) madvise(mapping->data(), size, MADV_HUGEPAGE);
  return mapping;
}

void Mapping::release(std::string_view part) const {
  if (!memory_) return;
  const auto page = static_cast<uintptr_t>(getpagesize());
  const auto start = reinterpret_cast<uintptr_t>(part.data());
  const uintptr_t begin = (start + page - 1) / page * page;
  const uintptr_t end = (start + part.size()) / page * page;
  if (begin < end) madvise(reinterpret_cast<void*>(begin), end - begin, MADV_DONTNEED);
}

void Mapping::Unmap::operator()(char* memory) const {
  munmap(memory, size);
}

}  // namespace hotseam::symbols
