#pragma once

#include <sys/stat.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.hpp"

namespace hotseam {

// Never 0, 1 or 2: a new descriptor that got the number of a closed standard stream is moved to a higher one.
class UniqueFd {
 public:
  UniqueFd() = default;
  explicit UniqueFd(int fd);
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

// For a file that is written. Not even for a moment can it take in what is meant for a closed standard stream.
UniqueFd open_file(const std::string& path, int flags, mode_t mode = 0666);

struct FileId {
  uint64_t device = 0;
  uint64_t inode = 0;

  bool operator==(const FileId&) const = default;
};

std::optional<FileId> id_of(int fd);
std::optional<FileId> id_of(const std::string& path);

// The name under which an open file can be opened anew.
inline std::string path_through(const UniqueFd& fd) {
  return "/proc/self/fd/" + std::to_string(fd.get());
}

// None if the folder cannot be read.
std::vector<std::string> names_in(const std::string& folder);

// For a child process. The standard streams stay too.
void close_all_but(int kept, int other_kept = -1);

// The descriptor that /dev/stdout, /dev/stderr, /dev/fd/N or /proc/self/fd/N stands for.
std::optional<int> descriptor_named(std::string_view path);

// "WHAT: No such file or directory", from errno.
Error system_error(std::string_view what);

// False with errno set.
bool write_all(int fd, std::string_view bytes);

// Reads to the end, so it also serves pipes and /proc. Refuses more than `limit` bytes.
Result<std::string> read_file(const std::string& path, size_t limit = size_t{4} << 30);

// Writes beside the file and renames, so that a failure leaves the old contents. Devices and pipes are written to,
// and a descriptor's name means that descriptor, at its present position.
Status replace_file(const std::string& path, std::string_view bytes);
// The same for contents that come in pieces. `write` may be called again, and fails as write_all does.
using FileWriter = std::function<bool(int fd)>;
Status replace_file(const std::string& path, const FileWriter& write);

// Tells whether replace_file could work, and changes nothing.
Status check_writable(const std::string& path);

std::string_view base_name(std::string_view path);
// "." for a bare name.
std::string folder_of(std::string_view path);
// Absolute and with no symbolic link, or as given if there is no such file.
std::string through_links(const std::string& path);
// A relative path starts from `folder`, or if that is empty from the working folder.
std::string absolute_path(const std::string& path, const std::string& folder = "");
// The same for a name with %p and the like. A % in the folder's name is escaped.
std::string absolute_pattern(const std::string& pattern, const std::string& folder = "");

// Renames a file to STEM.LABEL-TIME.ENDING, by the time of its last change, and replaces none. Gives the new path.
Result<std::string> set_aside(const std::string& path, std::string_view label);

}  // namespace hotseam
