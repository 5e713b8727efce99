#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.hpp"

namespace hotseam {

class UniqueFd {
 public:
  UniqueFd() = default;
  explicit UniqueFd(int fd) : fd_(fd) {}
  UniqueFd(UniqueFd&& other) noexcept : fd_(other.release()) {}
  UniqueFd& operator=(UniqueFd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~UniqueFd();

  explicit operator bool() const { return fd_ >= 0; }
  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }

 private:
  int fd_ = -1;
};

// "WHAT: No such file or directory", from errno.
Error system_error(std::string_view what);

// False with errno set.
bool write_all(int fd, std::string_view bytes);

// Reads to the end, so it also serves pipes and /proc. Refuses more than `limit` bytes.
Result<std::string> read_file(const std::string& path, size_t limit = size_t{4} << 30);

// Writes beside the file and renames, so that a failure leaves the old contents. Devices and pipes are written to.
Status replace_file(const std::string& path, std::string_view bytes);
// The same for contents that come in pieces. `write` may be called twice, and fails as write_all does.
using FileWriter = std::function<bool(int fd)>;
Status replace_file(const std::string& path, const FileWriter& write);

// Tells whether replace_file could work, and changes nothing.
Status check_writable(const std::string& path);

std::string_view base_name(std::string_view path);
// "." for a bare name.
std::string folder_of(std::string_view path);
// Absolute and with no symbolic link, or as given if there is no such file.
std::string through_links(const std::string& path);
std::string absolute_path(const std::string& path);

}  // namespace hotseam
