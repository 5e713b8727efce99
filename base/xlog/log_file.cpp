#include "base/xlog/log_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <ctime>

#include "base/options.hpp"
#include "base/text.hpp"

namespace hotseam::xlog {
namespace {

// Always appending, since the agent and its converter may share the file.
UniqueFd open_to_append(const std::string& path, int flags) {
  UniqueFd fd(open(path.c_str(), flags | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666));
  // Shows other JVMs that the name is in use.
  if (fd) flock(fd.get(), LOCK_SH | LOCK_NB);
  return fd;
}

// These lead to a file that somebody else has open.
bool names_a_descriptor(const std::string& path) {
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

}  // namespace

Result<LogFile> LogFile::open(const OutputSpec& spec, Role role) {
  LogFile log;
  if (spec.kind != OutputSpec::Kind::file) {
    log.stream_ = spec.kind == OutputSpec::Kind::standard_output ? STDOUT_FILENO : STDERR_FILENO;
    return log;
  }
  const Result<std::string> path = expand_file_pattern(spec.file, getpid(), time(nullptr));
  if (!path) return path.error();
  if (const Status writable = check_writable(*path); !writable) return writable.error();

  struct stat status {};
  const bool exists = stat(path->c_str(), &status) == 0;
  // Opened for reading too, a FIFO neither waits for a reader nor breaks when one leaves.
  int flags = exists && S_ISFIFO(status.st_mode) && role == Role::agent ? O_RDWR : O_WRONLY;
  if (role != Role::converter && (!exists || S_ISREG(status.st_mode)) && !names_a_descriptor(*path)) {
    log.path_ = absolute_path(through_links(*path));
    log.rotation_ = spec.rotation;
    log.next_archive_ = log.free_or_oldest_archive();
    if (spec.rotation.file_count == 0) {
      flags |= O_TRUNC;
    } else if (exists && !log.archive()) {
      return Error{system_error("cannot move the old " + quote(*path) + " aside").message +
                   "; filecount=0 overwrites it"};
    }
  }
  log.file_ = open_to_append(*path, flags);
  if (!log.file_) return system_error("cannot write " + quote(*path));
  if (!log.path_.empty()) log.path_ = through_links(log.path_);
  return log;
}

bool LogFile::write(std::string_view text) {
  if (!write_all(file_ ? file_.get() : stream_, text)) return false;
  size_ += text.size();
  if (!would_rotate(0)) return true;
  // If no new file can be had, the old one takes more, and the next event tries again.
  if (!archive() && errno != ENOENT) return true;
  if (UniqueFd next = open_to_append(path_, O_WRONLY)) {
    file_ = std::move(next);
    size_ = 0;
  }
  return true;
}

std::string LogFile::archive_path(uint64_t number) const {
  const std::string digits = std::to_string(number);
  return path_ + "." + std::string(std::to_string(rotation_.file_count - 1).size() - digits.size(), '0') + digits;
}

uint64_t LogFile::free_or_oldest_archive() const {
  uint64_t oldest = 0;
  std::pair<int64_t, int64_t> oldest_time{INT64_MAX, 0};
  for (uint64_t number = 0; number < rotation_.file_count; ++number) {
    struct stat status {};
    if (stat(archive_path(number).c_str(), &status) != 0) return number;
    const std::pair<int64_t, int64_t> changed{status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    if (changed >= oldest_time) continue;
    oldest = number;
    oldest_time = changed;
  }
  return oldest;
}

bool LogFile::archive() {
  if (rename(path_.c_str(), archive_path(next_archive_).c_str()) != 0) return false;
  next_archive_ = (next_archive_ + 1) % rotation_.file_count;
  return true;
}

}  // namespace hotseam::xlog
