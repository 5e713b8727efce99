#include "log/log_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <ctime>

#include "base/file_pattern.hpp"
#include "base/standard_streams.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "log/log.hpp"

namespace hotseam::xlog {
namespace {

// Always appending, since the agent and its converter may share the file.
HeldFile open_to_append(const std::string& path, int flags) {
  UniqueFd fd = open_file(path, flags | O_CREAT | O_APPEND, is_in_temporary_folder(path) ? 0600 : 0666);
  // Shows other JVMs that the name is in use.
  if (fd) flock(fd.get(), LOCK_SH | LOCK_NB);
  return HeldFile(std::move(fd));
}

Result<std::string> temporary_path_for(const std::string& path) {
  const Result<std::string> folder = temporary_folder();
  if (!folder) return folder.error();
  return *folder + "/" + std::string(base_name(path));
}

}  // namespace

Result<LogFile> LogFile::open(const OutputSpec& spec, Role role) {
  if (spec.kind != OutputSpec::Kind::file) {
    LogFile log;
    log.stream_ = spec.kind == OutputSpec::Kind::standard_output ? STDOUT_FILENO : STDERR_FILENO;
    return log;
  }
  const Result<std::string> path = expand_file_pattern(spec.file, getpid(), time(nullptr));
  if (!path) return path.error();
  Result<LogFile> log = open_at(*path, spec, role);
  if (log || role != Role::launched_agent) return log;
  const Result<std::string> elsewhere = temporary_path_for(*path);
  if (!elsewhere) return log;
  Result<LogFile> second = open_at(*elsewhere, spec, role);
  if (second) log::warning("xlog: " + log.error().message + ". The log goes to " + quote(*elsewhere));
  return second;
}

Result<LogFile> LogFile::open_at(const std::string& path, const OutputSpec& spec, Role role) {
  if (const Status writable = check_writable(path); !writable) return writable.error();
  LogFile log;
  log.is_agents_ = is_agent(role);
  if (const std::optional<int> fd = descriptor_named(path)) {
    log.stream_ = *fd;
    log.stream_id_ = id_of(*fd);
    return log;
  }
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  // Opened for reading too, a FIFO neither waits for a reader nor breaks when one leaves.
  int flags = exists && S_ISFIFO(status.st_mode) && log.is_agents_ ? O_RDWR : O_WRONLY;
  // A path through /proc leads to a file that somebody else has open.
  if (role != Role::converter && (!exists || S_ISREG(status.st_mode)) && !path.starts_with("/proc/")) {
    flags = O_RDWR;
    log.path_ = absolute_path(through_links(path));
    log.rotation_ = spec.rotation;
    log.next_archive_ = log.free_or_oldest_archive();
    if (spec.rotation.file_count == 0) {
      flags |= O_TRUNC;
    } else if (exists && !log.archive()) {
      return Error{system_error("cannot move the old " + quote(path) + " aside").message +
                   "; filecount=0 overwrites it"};
    }
  }
  log.file_ = open_to_append(path, flags);
  if (log.file_.fd() < 0) return system_error("cannot write " + quote(path));
  if (!log.path_.empty()) log.path_ = through_links(log.path_);
  return log;
}

std::string LogFile::path() const {
  const std::lock_guard lock(*path_mutex_);
  return path_;
}

void LogFile::keep_reachable() {
  if (!is_agents_ || path_.empty() || file_.is_at(path_)) return;
  // A file that was renamed, as logrotate does, still takes its lines.
  struct stat status {};
  if (fstat(file_.fd(), &status) != 0 || status.st_nlink != 0) return;
  Result<std::string> path = temporary_path_for(path_);
  if (!path) return;
  HeldFile next = open_to_append(*path, O_RDWR);
  if (next.fd() < 0) return;
  const bool is_whole = file_.copy_to(next.fd(), status.st_size);
  log::warning("the log " + quote(path_) + " was deleted during the run. It goes on in " + quote(*path) +
               (is_whole ? ", with all its lines" : ""));
  file_ = std::move(next);
  const std::lock_guard lock(*path_mutex_);
  path_ = std::move(*path);
}

bool LogFile::write(std::string_view text) {
  if (stream_ >= 0) return (!stream_id_ || id_of(stream_) == stream_id_) && write_to_stream(stream_, text);
  // The application has closed our descriptor.
  if (file_.fd() < 0 && !path_.empty()) {
    file_ = {};
    file_ = open_to_append(path_, O_RDWR);
  }
  keep_reachable();
  if (!write_all(file_.fd(), text)) return false;
  size_ += text.size();
  if (!would_rotate(0)) return true;
  // If no new file can be had, the old one takes more, and the next event tries again.
  if (!archive() && errno != ENOENT) return true;
  if (HeldFile next = open_to_append(path_, O_RDWR); next.fd() >= 0) {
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
