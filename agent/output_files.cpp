#include "agent/output_files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <ctime>

#include "base/log.hpp"
#include "base/text.hpp"

namespace hotseam::agent {
namespace {

std::string with_pid(const std::string& path) {
  const size_t stem = recording_path_for(path).size() - std::string_view(".hsr").size();
  return path.substr(0, stem) + "-" + std::to_string(getpid()) + path.substr(stem);
}

// O_NONBLOCK, or a FIFO in that place would hold up the JVM's start.
UniqueFd open_for_appending(const std::string& path) {
  return UniqueFd(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666));
}

// Nothing can be kept beside /dev/stdout.
bool is_device(const std::string& path) {
  return path.starts_with("/dev/") && !path.starts_with("/dev/shm/");
}

bool is_taken(const UniqueFd& fd) {
  return fd && flock(fd.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

}  // namespace

Result<std::string> OutputFiles::output_path_for(const Options& options) {
  Options named = options;
  const Result<std::string> path =
      expand_file_pattern(options.file.empty() ? default_file(options.format) : options.file, getpid(), time(nullptr));
  if (!path) return path.error();
  named.file = *path;
  if (const Result<Format> format = output_format(named); !format) return format.error();
  if (const Status writable = check_writable(*path); !writable) return writable.error();
  return *path;
}

Result<OutputFiles> OutputFiles::open(const Options& options) {
  const Result<std::string> path = output_path_for(options);
  if (!path) return path.error();
  OutputFiles files;
  files.output_path_ = absolute_path(*path);
  files.recording_path_ =
      is_device(files.output_path_) ? with_pid(absolute_path("hotseam.hsr")) : recording_path_for(files.output_path_);
  files.fd_ = open_for_appending(files.recording_path_);
  if (is_taken(files.fd_)) {
    files.output_path_ = with_pid(files.output_path_);
    files.recording_path_ = recording_path_for(files.output_path_);
    log::warning("another process is writing " + quote(*path) + ", so this one writes " + quote(files.output_path_) +
                 "; put %p in the name to choose for yourself");
    files.fd_ = open_for_appending(files.recording_path_);
    if (is_taken(files.fd_)) return Error{quote(files.output_path_) + " is being written too; choose another name"};
  }
  struct stat status {};
  if (!files.fd_ || fstat(files.fd_.get(), &status) != 0 ||
      (S_ISREG(status.st_mode) && ftruncate(files.fd_.get(), 0) != 0)) {
    return Error{system_error("cannot write " + quote(files.recording_path_)).message + "; choose another place"};
  }
  files.device_ = status.st_dev;
  files.inode_ = status.st_ino;
  return files;
}

// An application may close descriptors that it does not know, and get their numbers for files of its own.
bool OutputFiles::descriptor_is_ours() const {
  struct stat status {};
  return fstat(fd_.get(), &status) == 0 && status.st_dev == device_ && status.st_ino == inode_;
}

Status OutputFiles::append(std::string_view chunk) {
  if (!descriptor_is_ours()) return Error{"the application closed the descriptor of " + quote(recording_path_)};
  if (!write_all(fd_.get(), chunk)) return system_error("cannot write " + quote(recording_path_));
  return kOk;
}

void OutputFiles::close() {
  if (descriptor_is_ours()) {
    flock(fd_.get(), LOCK_UN);  // a forked child would keep the lock
    fd_ = {};
  }
  fd_.release();
}

std::string OutputFiles::move_beside(const std::string& output_path) const {
  const std::string path = recording_path_for(output_path);
  const bool is_free = !is_device(path) && !is_taken(UniqueFd(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)));
  return is_free && rename(recording_path_.c_str(), path.c_str()) == 0 ? path : recording_path_;
}

}  // namespace hotseam::agent
