#include "base/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "base/text.hpp"

namespace hotseam {
namespace {

Error cannot_write(const std::string& path) {
  return system_error("cannot write " + quote(path));
}

Status write_in_place(const std::string& path, const FileWriter& write) {
  const UniqueFd fd(open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC));
  if (!fd || !write(fd.get())) return cannot_write(path);
  return kOk;
}

}  // namespace

UniqueFd::~UniqueFd() {
  if (fd_ >= 0) close(fd_);
}

Error system_error(std::string_view what) {
  std::array<char, 128> buffer{};
  const char* reason = strerror_r(errno, buffer.data(), buffer.size());
  return Error{std::string(what) + ": " + reason};
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

Result<std::string> read_file(const std::string& path, size_t limit) {
  const UniqueFd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!fd || fstat(fd.get(), &status) != 0) return system_error("cannot read " + quote(path));
  const Error too_large{quote(path) + " is larger than the limit of " + std::to_string(limit >> 20) + " MB"};
  if (static_cast<size_t>(status.st_size) > limit) return too_large;

  std::string bytes(status.st_size + 4096, '\0');
  for (size_t size = 0; size <= limit;) {
    if (size == bytes.size()) bytes.resize(std::min(size * 2, limit + 1));
    const ssize_t got = read(fd.get(), bytes.data() + size, bytes.size() - size);
    if (got < 0 && errno != EINTR) return system_error("cannot read " + quote(path));
    if (got > 0) size += got;
    if (got == 0) {
      bytes.resize(size);
      return bytes;
    }
  }
  return too_large;
}

Status replace_file(const std::string& path, std::string_view bytes) {
  return replace_file(path, [bytes](int fd) { return write_all(fd, bytes); });
}

Status replace_file(const std::string& path, const FileWriter& write) {
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  // Renaming over what /dev/stdout leads to would detach the file from the stream.
  if (exists && (!S_ISREG(old.st_mode) || path.starts_with("/dev/std") || path.starts_with("/dev/fd/"))) {
    return write_in_place(path, write);
  }
  if (exists && access(path.c_str(), W_OK) != 0) return cannot_write(path);

  const std::string target = through_links(path);
  const std::string temporary = folder_of(target) + "/.hotseam-" + std::to_string(gettid()) + ".tmp";
  unlink(temporary.c_str());
  const UniqueFd fd(open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!fd) return exists && errno == EACCES ? write_in_place(path, write) : cannot_write(path);
  if (exists) fchmod(fd.get(), old.st_mode & 0777);
  if (write(fd.get()) && rename(temporary.c_str(), target.c_str()) == 0) return kOk;

  const bool is_mount_point = errno == EBUSY;
  const Error error = cannot_write(path);
  unlink(temporary.c_str());
  return is_mount_point ? write_in_place(path, write) : error;
}

Status check_writable(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) return Error{"cannot write " + quote(path) + ": it is a folder; name a file in it"};
    if (access(path.c_str(), W_OK) == 0) return kOk;
  } else if (errno == ENOENT) {
    const std::string folder = folder_of(path);
    if (access(folder.c_str(), W_OK | X_OK) == 0) return kOk;
    if (errno == ENOENT) {
      return Error{"cannot write " + quote(path) + ": the folder " + quote(folder) + " does not exist; create it"};
    }
  }
  return Error{cannot_write(path).message + "; choose another place"};
}

std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string folder_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string through_links(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  return realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
}

std::string absolute_path(const std::string& path) {
  std::array<char, PATH_MAX> here{};
  if (path.starts_with('/') || getcwd(here.data(), here.size()) == nullptr) return path;
  return std::string(here.data()) + "/" + path;
}

}  // namespace hotseam
