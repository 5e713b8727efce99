// Stands in for the C library's flock, linked or preloaded. With FILE_LOCKS=none it acts as a file system without locks
// does, and with FILE_LOCKS=nfs as NFS 4 does when every process has a host of its own.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string_view>

extern "C" [[gnu::visibility("default")]] int flock(int fd, int operation) noexcept {
  const char* setting = std::getenv("FILE_LOCKS");
  const std::string_view kind = setting != nullptr ? setting : "";
  if (kind == "none") {
    errno = ENOLCK;
    return -1;
  }
  if (struct stat status{}; kind == "nfs" && fstat(fd, &status) == 0) {
    // The server hears nothing of a lock on a folder.
    if (S_ISDIR(status.st_mode)) return 0;
    const int mode = fcntl(fd, F_GETFL) & O_ACCMODE;
    if ((operation & (mode == O_RDONLY ? LOCK_EX : mode == O_WRONLY ? LOCK_SH : 0)) != 0) {
      errno = EBADF;
      return -1;
    }
  }
  return static_cast<int>(syscall(SYS_flock, fd, operation));
}
