#include "agent/files/output_files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <ctime>

#include "agent/files/earlier_recording.hpp"
#include "agent/signal/thread_clock.hpp"
#include "base/agent_reply.hpp"
#include "base/file_lock.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "log/log.hpp"

namespace hotseam::agent {
namespace {

constexpr size_t kLongestBacklog = 8 * kMebibyte;
constexpr uint64_t kLargestSpare = 64 * kMebibyte;
// A move copies the whole recording, so one that failed is not tried again with every chunk.
constexpr uint64_t kTimeBetweenMovesNs = 10 * kSecond;
// Without O_NONBLOCK, a FIFO at that path would hold up the JVM's start.
constexpr int kRecordingFlags = O_RDWR | O_APPEND | O_NONBLOCK;

void make_folders(const std::string& path) {
  if (mkdir(path.c_str(), 0777) == 0 || errno != ENOENT || folder_of(path) == path) return;
  make_folders(folder_of(path));
  mkdir(path.c_str(), 0777);
}

// The file's name in the temporary folder, with a number if that is in use.
Result<std::string> free_temporary_path(const std::string& wanted) {
  const Result<std::string> folder = temporary_folder();
  if (!folder) return folder.error();
  const std::string first = *folder + "/" + std::string(base_name(wanted));
  std::string path = first;
  for (int number = 1; id_of(path); ++number) path = with_suffix(first, "_" + std::to_string(number));
  return path;
}

}  // namespace

Result<std::string> OutputFiles::output_name_for(const Options& options) {
  // Checks the name as it was typed, so that an error quotes that.
  Options named = options;
  const Result<std::string> typed =
      expand_name(options.file.empty() ? default_file(options.format) : options.file, 0, 0);
  if (!typed) return Error{typed.error().message, Error::Kind::mistaken_option};
  named.file = *typed;
  if (const Result<Format> format = output_format(named); !format) return format.error();
  return expand_name(file_pattern(options), 0, time(nullptr));
}

Result<std::string> OutputFiles::output_path_for(const Options& options) {
  Result<std::string> path = output_name_for(options);
  if (const Status writable = path ? check_writable(*path) : kOk; !writable) return writable.error();
  return path;
}

OutputFiles OutputFiles::open(const Options& options) {
  constexpr int kMostAttempts = 1000;
  const Result<std::string> output = output_name_for(options);
  if (!output) return failed({}, output.error());

  const bool is_stream = is_device(*output);
  const std::string recording =
      is_stream ? absolute_path("hotseam" + pid_suffix(0) + ".hsr", options.folder) : recording_path_for(*output);
  OutputFiles files = open_at({*output, recording});
  if (!files.is_taken()) return files;

  for (int attempt = 0; files.is_taken() && attempt < kMostAttempts; ++attempt) {
    const std::string suffix = pid_suffix(attempt);
    files = open_at({is_stream ? *output : with_suffix(*output, suffix), with_suffix(recording, suffix)});
  }
  if (files.status() && !is_stream) {
    log::warning("another process is writing " + quote(*output) + ", so this one writes " + quote(files.output_path()) +
                 "; put %p in the name to choose for yourself");
  }
  return files;
}

OutputFiles OutputFiles::open_at(FilePaths paths) {
  const std::string path = paths.recording;
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    return failed(std::move(paths), Error{"cannot write " + quote(path) + ": it is not an ordinary file"});
  }
  HeldFile file(open_file(path, kRecordingFlags | O_CREAT));
  if (file.fd() < 0) return failed(std::move(paths), system_error("cannot write " + quote(path)));
  // If it has lost its name since it was opened, another process has just set it aside.
  if (!try_to_lock(file.fd()) || !file.is_at(path)) {
    OutputFiles files = failed(paths, Error{quote(paths.output) + " is being written too; choose another name"});
    files.is_taken_ = true;
    return files;
  }
  const Result<bool> was_unfinished = set_aside_if_unfinished(file, path);
  if (!was_unfinished) return failed(std::move(paths), was_unfinished.error());
  if (*was_unfinished) return open_at(std::move(paths));
  if (ftruncate(file.fd(), 0) != 0) return failed(std::move(paths), system_error("cannot write " + quote(path)));

  OutputFiles files = failed(std::move(paths), {});
  files.status_ = kOk;
  files.file_ = std::move(file);
  if (!is_exchange_file(path)) files.open_spare();
  return files;
}

OutputFiles OutputFiles::failed(FilePaths paths, Error error) {
  OutputFiles files;
  if (const std::optional<int> fd = descriptor_named(paths.output)) files.stream_ = id_of(*fd);
  files.wanted_ = paths;
  files.paths_ = std::move(paths);
  files.status_ = std::move(error);
  return files;
}

void OutputFiles::fall_back() {
  const Status opened = status_;
  if (const Status moved = opened ? kOk : move_to_temporary_folder(); !moved) {
    status_ = Error{opened.error().message + "; " + moved.error().message};
    return;
  }
  status_ = kOk;
  const Status output = place_output();
  if (!is_displaced()) return;
  warn((output ? opened : output).error().message + ". " + describe_displacement());
}

std::string OutputFiles::describe_displacement() const {
  if (paths_.recording == wanted_.recording) return "The profile goes to " + quote(paths_.output);
  const bool has_output = paths_.output != wanted_.output && paths_.output != paths_.recording;
  return "The recording goes to " + quote(paths_.recording) +
         (has_output ? ", and the profile to " + quote(paths_.output) : "");
}

// Chooses the output's path. Gives the reason if it cannot be the one that was asked for.
Status OutputFiles::place_output() {
  if (wanted_.output == wanted_.recording) {
    paths_.output = paths_.recording;
    return kOk;
  }
  Status writable = check_writable(wanted_.output);
  if (const std::optional<int> fd = descriptor_named(wanted_.output); writable && fd && id_of(*fd) != stream_) {
    writable = Error{"the application has closed " + quote(wanted_.output)};
  }
  if (writable && is_disk_full_ && !is_device(wanted_.output)) writable = Error{"the disk is full"};
  if (writable) {
    paths_.output = wanted_.output;
  } else if (paths_.output == wanted_.output || !check_writable(paths_.output)) {
    // A stream has no ending to tell its format by.
    const std::string ending =
        is_device(wanted_.output) ? ".txt" : wanted_.output.substr(stem_of(wanted_.output).size());
    if (const Result<std::string> path = free_temporary_path(stem_of(paths_.recording) + ending)) paths_.output = *path;
  }
  return writable;
}

void OutputFiles::open_spare() {
  spare_ = {};
  spare_ = HeldFile(open_file(folder_of(paths_.recording), O_TMPFILE | O_RDWR | O_APPEND, 0600));
  if (size_ > kLargestSpare || !file_.copy_to(spare_.fd(), size_)) spare_ = {};
}

void OutputFiles::warn(const std::string& message) const {
  if (!is_silent_) log::warning(message);
}

Status OutputFiles::append(std::string_view chunk, Chunk kind) {
  if (!status_) return status_;
  status_ = Error{"out of memory"};  // stays if building a better message throws
  const bool had_backlog = has_backlog();
  // After a chunk was written well, any trouble is new and gets a warning.
  if (has_content() && !had_backlog && !is_displaced()) is_silent_ = false;
  backlog_ += chunk;
  Status written = write_backlog(kind);
  if (written && had_backlog) warn(quote(paths_.recording) + " is being written again, and no sample was lost");
  if (!written && kind == Chunk::ordinary && file_.fd() >= 0 && backlog_.size() <= kLongestBacklog) {
    if (!had_backlog) warn(written.error().message + ". Samples wait in memory until there is room");
    written = kOk;
  }
  if (!written || kind != Chunk::ordinary) {
    const std::string told = paths_.output;
    if (const Status output = place_output(); !output && paths_.output != told) {
      warn(output.error().message + ". The profile goes to " + quote(paths_.output));
    }
    if (was_removed_ && !is_displaced()) remove_temporary_folder();
    close();
  }
  return status_ = std::move(written);
}

Status OutputFiles::write_backlog(Chunk kind) {
  // The command line has its own descriptor of an exchange file, and renames it as it likes.
  const bool may_move = !is_exchange_file(wanted_.recording);
  if (Status reachable = may_move ? keep_reachable(kind) : kOk; !reachable) return reachable;
  Status written = write_to_file();
  if (!written && spare_.fd() >= 0) {
    spare_ = {};  // frees its disk space
    written = write_to_file();
  }
  const uint64_t now_ns = read_clock(CLOCK_MONOTONIC);
  if (written || !may_move || (kind == Chunk::ordinary && now_ns < next_move_ns_)) return written;
  next_move_ns_ = now_ns + kTimeBetweenMovesNs;
  if (is_in_temporary_folder(paths_.recording) || !move_to_temporary_folder()) return written;
  is_disk_full_ = true;
  std::ignore = place_output();
  warn(written.error().message + ". " + describe_displacement());
  return kOk;
}

Status OutputFiles::write_to_file() {
  if (!write_all(file_.fd(), backlog_)) {
    const Error error = system_error("cannot write " + quote(paths_.recording));
    // Half a chunk cannot be read, and symbols could not be added behind it. Should this fail, readers leave it out.
    std::ignore = ftruncate(file_.fd(), static_cast<off_t>(size_));
    return error;
  }
  size_ += backlog_.size();
  if (size_ > kLargestSpare || !write_all(spare_.fd(), backlog_)) spare_ = {};
  backlog_ = std::string();
  return kOk;
}

// Makes sure that `file_` has all that was written, and has a name. A deleted file is not created again under its own
// name during the run: the `rm -r` that removed it may still be running, and would fail.
Status OutputFiles::keep_reachable(Chunk kind) {
  const std::string path = paths_.recording;
  if (file_.fd() < 0 && file_.is_at(path)) {
    file_ = {};
    file_ = HeldFile(open_file(path, kRecordingFlags));
    if (!try_to_lock(file_.fd())) file_ = {};
    if (file_.size() == size_) open_spare();
  }
  if (file_.size() != size_) {
    file_ = std::exchange(spare_, {});
    if (file_.size() != size_) {
      file_ = {};
      size_ = 0;
      return Error{quote(path) + " was overwritten or closed by somebody else, and there is no copy of it"};
    }
  }
  const bool has_name = file_.is_at(path);
  const bool is_last = kind != Chunk::ordinary;
  was_removed_ |= !has_name && path == wanted_.recording;
  if (is_last && was_removed_ && move_back(kind == Chunk::last_of_run)) return kOk;
  if (has_name || (is_without_name_ && !is_last)) return kOk;

  const std::string cause = quote(path) + " was deleted, renamed or overwritten during the run";
  const Status moved = move_to_temporary_folder();
  is_without_name_ = !moved;
  std::ignore = place_output();
  if (moved) {
    const bool returns = was_removed_ && !is_last;
    warn(cause + ". The whole recording is now in " + quote(paths_.recording) +
         (returns ? ", and goes back at the end if it can" : ""));
  } else if (!is_last) {
    warn(cause + "; " + moved.error().message + ". It is written again at the end, and is lost if the JVM is killed");
  } else {
    size_ = 0;
    return Error{cause + "; " + moved.error().message};
  }
  return kOk;
}

// Goes on in a new file, which gets all that was written and the backlog. The old one is deleted.
Status OutputFiles::move_to(const std::string& path, mode_t mode) {
  std::string new_path = path;
  HeldFile file(open_file(path, kRecordingFlags | O_CREAT | O_EXCL, mode));
  if (file.fd() < 0) return system_error("cannot write " + quote(path));
  if (!try_to_lock(file.fd()) || !file_.copy_to(file.fd(), size_) || !write_all(file.fd(), backlog_)) {
    const Error error = system_error("cannot write " + quote(path));
    unlink(path.c_str());
    return error;
  }
  if (file_.is_at(paths_.recording)) unlink(paths_.recording.c_str());
  file_ = std::move(file);
  paths_.recording = std::move(new_path);
  size_ += std::exchange(backlog_, {}).size();
  open_spare();
  return kOk;
}

Status OutputFiles::move_to_temporary_folder() {
  const Result<std::string> path = free_temporary_path(wanted_.recording);
  if (!path) return path.error();
  // The temporary folder is shared with the application, and may be in memory, so most of its room is left to others.
  struct statvfs disk {};
  const bool has_room =
      statvfs(folder_of(*path).c_str(), &disk) != 0 || disk.f_blocks == 0 || disk.f_bavail * disk.f_frsize >= 4 * size_;
  Status moved = has_room ? move_to(*path, 0600) : Error{"the temporary folder has too little room"};
  if (!moved) remove_temporary_folder();
  return moved;
}

bool OutputFiles::move_back(bool makes_folder) {
  const std::string& path = wanted_.recording;
  if (makes_folder) make_folders(folder_of(path));
  // Removes the empty file that a truncation has left.
  const HeldFile other(open_to_lock(path, O_NOFOLLOW));
  if (other.size() == 0 && try_to_lock(other.fd())) unlink(path.c_str());
  if (!move_to(path, 0666)) return false;
  log::note("wrote the whole recording to " + path + " again");
  return true;
}

void OutputFiles::close() {
  const bool has_name = file_.is_at(paths_.recording);
  // With no whole chunk it is of no use, and a loop on a full disk would leave one for each period.
  if (has_name && file_.size() == 0) unlink(paths_.recording.c_str());
  if (!has_name && file_.fd() >= 0 && !is_exchange_file(wanted_.recording)) size_ = 0;
  flock(file_.fd(), LOCK_UN);  // a forked child would keep the lock
  file_ = {};
  spare_ = {};
}

std::string OutputFiles::move_beside(const std::string& output_path) const {
  const std::string path = recording_path_for(output_path);
  if (is_device(output_path) || path == recording_path()) return recording_path();
  const HeldFile other(open_to_lock(path));
  const bool is_free = other.fd() < 0 || (try_to_lock(other.fd()) && set_aside_if_unfinished(other, path));
  return is_free && rename(recording_path().c_str(), path.c_str()) == 0 ? path : recording_path();
}

}  // namespace hotseam::agent
