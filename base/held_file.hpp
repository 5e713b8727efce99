#pragma once

#include "base/file.hpp"

namespace hotseam {

// A file that the agent keeps open for long. An application may close descriptors that it does not know, and get their
// numbers for files of its own. Those are never written to, and never closed.
class HeldFile {
 public:
  HeldFile() = default;
  explicit HeldFile(UniqueFd fd);
  HeldFile(HeldFile&& other) noexcept { *this = std::move(other); }
  HeldFile& operator=(HeldFile&& other) noexcept {
    std::swap(fd_, other.fd_);
    std::swap(id_, other.id_);
    std::swap(mark_, other.mark_);
    return *this;
  }
  ~HeldFile() {
    if (fd() < 0) fd_.release();
  }

  // -1 if there is no file, or if its descriptor was closed.
  int fd() const;
  // Whether the path leads to this file, even if its descriptor was closed.
  bool is_at(const std::string& path) const { return id_ && id_of(path) == id_; }
  std::optional<uint64_t> size() const;

  // Writes its first bytes to another file. False with errno set.
  bool copy_to(int destination, uint64_t size) const;

 private:
  UniqueFd fd_;
  std::optional<FileId> id_;
  int mark_ = 0;
};

}  // namespace hotseam
