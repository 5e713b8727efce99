// Makes local files act as if they were on a file server. It is linked or preloaded, and FILE_SERVER says which kind:
//   nfs        locks are as on NFS 4 with every process on a host of its own, and nameless files are of no use
//   smb        a file that was deleted has no status, though it is open
//   lockless   there are no locks
//   squashing  new files do not belong to the user who makes them
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string_view>

namespace {

bool server_is(std::string_view kind) {
  const char* setting = std::getenv("FILE_SERVER");
  return setting != nullptr && setting == kind;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int fstat(int fd, struct stat* status) noexcept {
  const int result = static_cast<int>(syscall(SYS_fstat, fd, status));
  if (result != 0 || !server_is("smb") || !S_ISREG(status->st_mode) || status->st_nlink != 0) return result;
  errno = ENOENT;
  return -1;
}

extern "C" [[gnu::visibility("default")]] int flock(int fd, int operation) noexcept {
  if (server_is("lockless")) {
    errno = ENOLCK;
    return -1;
  }
  if (struct stat status{}; server_is("nfs") && fstat(fd, &status) == 0) {
    // The server hears nothing of a lock on a folder.
    if (S_ISDIR(status.st_mode)) return 0;
    const int mode = fcntl(fd, F_GETFL) & O_ACCMODE;
    if ((mode == O_RDONLY && (operation & LOCK_EX) != 0) || (mode == O_WRONLY && (operation & LOCK_SH) != 0)) {
      errno = EBADF;
      return -1;
    }
  }
  return static_cast<int>(syscall(SYS_flock, fd, operation));
}

// NFS refuses O_TMPFILE itself, which comes to the same.
extern "C" [[gnu::visibility("default")]] int linkat(int from_folder, const char* from, int to_folder, const char* to,
                                                     int flags) noexcept {
  if (server_is("nfs") && std::string_view(from).starts_with("/proc/")) {
    errno = EOPNOTSUPP;
    return -1;
  }
  return static_cast<int>(syscall(SYS_linkat, from_folder, from, to_folder, to, flags));
}

// Only root could give the files another owner, so the user changes instead.
extern "C" [[gnu::visibility("default")]] uid_t geteuid() noexcept {
  return static_cast<uid_t>(syscall(SYS_geteuid)) + (server_is("squashing") ? 1 : 0);
}
