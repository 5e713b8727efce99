#include "base/standard_streams.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

namespace hotseam {
namespace {

// The JVM opens its class library before the application runs, and keeps it open.
bool is_class_library(int fd) {
  std::array<char, sizeof "/proc/self/fd/0"> link{"/proc/self/fd/0"};
  link[link.size() - 2] = static_cast<char>('0' + fd);
  std::array<char, PATH_MAX> target{};
  if (readlink(link.data(), target.data(), target.size() - 1) < 0) return false;
  const std::string_view path = target.data();
  return path.ends_with("/lib/modules") || path.ends_with("/lib/rt.jar");
}

}  // namespace

ClosedStreamGuard::ClosedStreamGuard() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) placeholders_[stream] = open("/", O_PATH | O_CLOEXEC);
  }
}

ClosedStreamGuard::~ClosedStreamGuard() {
  const int saved_errno = errno;
  for (const int fd : placeholders_) {
    // Unless another thread has put its own file there with dup2.
    if (fd >= 0 && (fcntl(fd, F_GETFL) & O_PATH) != 0) close(fd);
  }
  errno = saved_errno;
}

void remember_standard_streams(bool application_has_run) {
  std::array<FileId, 3> streams{};
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    // Numbers are given out from the lowest, so those after the class library's may be the application's files.
    if (application_has_run && is_class_library(fd)) break;
    // An inherited descriptor cannot have FD_CLOEXEC, and the JVM's own logs do.
    if (fcntl(fd, F_GETFD) == 0) streams[fd] = id_of(fd).value_or(FileId{});
  }
  g_standard_streams = streams;
}

bool is_original_stream(int fd) {
  return fd > STDERR_FILENO || !g_standard_streams || id_of(fd) == (*g_standard_streams)[fd];
}

bool detach_streams(int last) {
  const UniqueFd nowhere(open("/dev/null", O_RDWR | O_CLOEXEC));
  for (int fd = STDIN_FILENO; fd <= last; ++fd) dup2(nowhere.get(), fd);
  return static_cast<bool>(nowhere);
}

bool write_to_stream(int fd, std::string_view bytes) {
  if (is_original_stream(fd)) return write_all(fd, bytes);
  errno = EBADF;
  return false;
}

}  // namespace hotseam
