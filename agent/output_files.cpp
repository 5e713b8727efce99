#include "agent/output_files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <ctime>
#include <tuple>

#include "base/log.hpp"
#include "base/text.hpp"

namespace hotseam::agent {
namespace {

std::string with_pid(const std::string& path) {
  return with_suffix(path, "-" + std::to_string(getpid()));
}

bool is_locked(const UniqueFd& fd) {
  return fd && flock(fd.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

}  // namespace

Result<std::string> OutputFiles::output_path_for(const Options& options) {
  Options named = options;
  const Result<std::string> path = expand_name(file_pattern(options), 0, time(nullptr));
  if (!path) return path.error();
  named.file = *path;
  if (const Result<Format> format = output_format(named); !format) return format.error();
  if (const Status writable = check_writable(*path); !writable) return writable.error();
  return *path;
}

Result<OutputFiles> OutputFiles::open(const Options& options) {
  const Result<std::string> path = output_path_for(options);
  if (!path) return path.error();
  const std::string output = absolute_path(*path);
  OutputFiles files =
      open_at({output, is_device(output) ? with_pid(absolute_path("hotseam.hsr")) : recording_path_for(output)});
  if (files.is_taken()) {
    files = open_at({with_pid(output), recording_path_for(with_pid(output))});
    log::warning("another process is writing " + quote(*path) + ", so this one writes " + quote(files.output_path()) +
                 "; put %p in the name to choose for yourself");
  }
  if (!files.status()) return files.status().error();
  return files;
}

OutputFiles OutputFiles::open_at(FilePaths paths) {
  // O_NONBLOCK, or a FIFO in that place would hold up the JVM's start.
  UniqueFd fd(::open(paths.recording.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0666));
  if (is_locked(fd)) {
    OutputFiles files = failed(paths, Error{quote(paths.output) + " is being written too; choose another name"});
    files.is_taken_ = true;
    return files;
  }
  struct stat status {};
  if (!fd || fstat(fd.get(), &status) != 0 || (S_ISREG(status.st_mode) && ftruncate(fd.get(), 0) != 0)) {
    const Error error{system_error("cannot write " + quote(paths.recording)).message + "; choose another place"};
    return failed(std::move(paths), error);
  }
  OutputFiles files;
  files.paths_ = std::move(paths);
  files.fd_ = std::move(fd);
  files.device_ = status.st_dev;
  files.inode_ = status.st_ino;
  files.had_a_link_ = status.st_nlink != 0;
  return files;
}

OutputFiles OutputFiles::failed(FilePaths paths, Error error) {
  OutputFiles files;
  files.paths_ = std::move(paths);
  files.status_ = std::move(error);
  return files;
}

bool OutputFiles::is_ours(const struct stat& status) const {
  return status.st_dev == device_ && status.st_ino == inode_;
}

Status OutputFiles::append(std::string_view chunk) {
  if (status_) {
    status_ = Error{"out of memory"};  // in case there is none to word a failure with
    status_ = write(chunk);
  }
  if (!status_) close();
  return status_;
}

Status OutputFiles::write(std::string_view chunk) {
  struct stat status {};
  // An application may close descriptors that it does not know, and get their numbers for files of its own.
  if (fstat(fd_.get(), &status) != 0 || !is_ours(status)) {
    return Error{"the application closed the descriptor of " + quote(recording_path())};
  }
  if (had_a_link_ && status.st_nlink == 0) {
    has_content_ = false;
    return Error{quote(recording_path()) + " was deleted while it was being written"};
  }
  if (write_all(fd_.get(), chunk)) {
    has_content_ = true;
    return kOk;
  }
  const Error error = system_error("cannot write " + quote(recording_path()));
  // Half a chunk cannot be read, and symbols could not be added behind it. Should this fail, readers leave it out.
  if (S_ISREG(status.st_mode)) std::ignore = ftruncate(fd_.get(), status.st_size);
  // With no whole chunk it is of no use, and a loop on a full disk would leave one for each period.
  if (!has_content_ && lstat(recording_path().c_str(), &status) == 0 && S_ISREG(status.st_mode) && is_ours(status)) {
    unlink(recording_path().c_str());
  }
  return error;
}

void OutputFiles::close() {
  struct stat status {};
  if (fstat(fd_.get(), &status) == 0 && is_ours(status)) {
    flock(fd_.get(), LOCK_UN);  // a forked child would keep the lock
    fd_ = {};
  }
  fd_.release();
}

std::string OutputFiles::move_beside(const std::string& output_path) const {
  const std::string path = recording_path_for(output_path);
  const bool is_free =
      !is_device(path) && !is_locked(UniqueFd(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)));
  return is_free && rename(recording_path().c_str(), path.c_str()) == 0 ? path : recording_path();
}

}  // namespace hotseam::agent
