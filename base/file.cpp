#include "base/file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <memory>

#include "base/standard_streams.hpp"
#include "base/text.hpp"
#include "base/thread_id.hpp"

// glibc and musl have different functions named strerror_r, and this one in common.
extern "C" int posix_strerror_r(int error, char* text, size_t size) asm("__xpg_strerror_r");

namespace hotseam {
namespace {

Error cannot_write(const std::string& path) {
  return system_error("cannot write " + quote(path));
}

Status write_in_place(const std::string& path, const FileWriter& write) {
  const UniqueFd fd = open_file(path, O_WRONLY | O_TRUNC);
  if (!fd || !write(fd.get())) return cannot_write(path);
  return kOk;
}

// A stream that we share may have been made non-blocking by its other users.
bool await_room(int fd) {
  constexpr int kLongestWaitMs = 5000;
  pollfd wanted{fd, POLLOUT};
  return poll(&wanted, 1, kLongestWaitMs) != 0;
}

}  // namespace

UniqueFd::UniqueFd(int fd) : fd_(fd) {
  if (fd < 0 || fd > STDERR_FILENO) return;
  fd_ = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(fd);
}

UniqueFd::~UniqueFd() {
  if (fd_ >= 0) close(fd_);
}

UniqueFd open_file(const std::string& path, int flags, mode_t mode) {
  const ClosedStreamGuard guard;
  return UniqueFd(open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode));
}

std::optional<FileId> id_of(int fd) {
  struct stat status {};
  if (fstat(fd, &status) != 0) return std::nullopt;
  return FileId{status.st_dev, status.st_ino};
}

std::optional<FileId> id_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileId{status.st_dev, status.st_ino};
}

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

void close_all_but(int kept, int other_kept) {
  for (const std::string& name : names_in("/proc/self/fd")) {
    const int fd = std::atoi(name.c_str());
    if (fd > STDERR_FILENO && fd != kept && fd != other_kept) close(fd);
  }
}

std::optional<int> descriptor_named(std::string_view path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  const std::string_view name = base_name(path);
  const std::string_view folder = path.substr(0, path.size() - name.size());
  if (folder != "/dev/fd/" && folder != "/proc/self/fd/") return std::nullopt;
  int fd = -1;
  const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), fd);
  if (error != std::errc() || end != name.data() + name.size() || fd < 0) return std::nullopt;
  return fd;
}

Error system_error(std::string_view what) {
  std::array<char, 128> buffer{};
  posix_strerror_r(errno, buffer.data(), buffer.size());
  const char* reason = buffer.data();
  return Error{std::string(what) + ": " + reason};
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR && (errno != EAGAIN || !await_room(fd))) return false;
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
  // Opening it anew would fail for a socket, and would write over what the stream's file holds already.
  if (const std::optional<int> fd = descriptor_named(path)) return write(*fd) ? kOk : Status(cannot_write(path));
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return write_in_place(path, write);
  if (exists && access(path.c_str(), W_OK) != 0) return cannot_write(path);

  const std::string target = through_links(path);
  // Containers that share the folder may have the same thread ids.
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const std::string temporary = folder_of(target) + "/.hotseam-" + hex(own_tid()) + "-" + hex(now) + ".tmp";
  // A file with no name leaves nothing behind if the process is killed. Not every file system has them.
  for (const bool is_nameless : {true, false}) {
    const UniqueFd fd = is_nameless ? open_file(folder_of(target), O_WRONLY | O_TMPFILE)
                                    : open_file(temporary, O_WRONLY | O_CREAT | O_EXCL);
    if (!fd && is_nameless) continue;
    if (!fd) return exists && errno == EACCES ? write_in_place(path, write) : cannot_write(path);
    if (exists) fchmod(fd.get(), old.st_mode & 0777);
    if (!write(fd.get())) break;
    const std::string link = path_through(fd);
    if (is_nameless && linkat(AT_FDCWD, link.c_str(), AT_FDCWD, temporary.c_str(), AT_SYMLINK_FOLLOW) != 0) continue;
    if (rename(temporary.c_str(), target.c_str()) == 0) return kOk;
    break;
  }

  const bool is_mount_point = errno == EBUSY;
  const Error error = cannot_write(path);
  unlink(temporary.c_str());
  return is_mount_point ? write_in_place(path, write) : error;
}

Status check_writable(const std::string& path) {
  if (const std::optional<int> fd = descriptor_named(path)) {
    const int flags = fcntl(*fd, F_GETFL);
    if (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY && is_original_stream(*fd)) return kOk;
    return Error{"cannot write " + quote(path) + ": it is not open for writing; choose another place"};
  }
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

std::string absolute_path(const std::string& path, const std::string& folder) {
  std::array<char, PATH_MAX> here{};
  if (path.starts_with('/') || (folder.empty() && getcwd(here.data(), here.size()) == nullptr)) return path;
  const std::string start = folder.empty() ? here.data() : folder;
  return start + (start.ends_with('/') ? "" : "/") + path;
}

std::string absolute_pattern(const std::string& pattern, const std::string& folder) {
  if (pattern.starts_with('/')) return pattern;
  std::string escaped;
  for (const char letter : absolute_path("", folder)) escaped.append(letter == '%' ? 2 : 1, letter);
  return escaped + pattern;
}

Result<std::string> set_aside(const std::string& path, std::string_view label) {
  struct stat status {};
  const std::string failure = "cannot move the earlier " + quote(path) + " aside";
  if (stat(path.c_str(), &status) != 0) return system_error(failure);
  tm local{};
  std::array<char, 32> time{};
  strftime(time.data(), time.size(), "-%Y%m%d-%H%M%S", localtime_r(&status.st_mtime, &local));
  const size_t dot = base_name(path).find('.') != std::string_view::npos ? path.rfind('.') : path.size();
  const std::string stem = path.substr(0, dot) + "." + std::string(label) + time.data();
  std::string aside = stem + path.substr(dot);
  for (int number = 1; id_of(aside); ++number) aside = stem + "_" + std::to_string(number) + path.substr(dot);
  if (rename(path.c_str(), aside.c_str()) != 0) return system_error(failure);
  return aside;
}

}  // namespace hotseam
