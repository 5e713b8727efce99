#include "cli/attach/delivery.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "analysis/code/disassembler.hpp"
#include "base/module_identity.hpp"
#include "base/perf_events.hpp"
#include "base/standard_streams.hpp"
#include "base/text.hpp"
#include "cli/convert/conversion.hpp"
#include "cli/convert/kernel_symbols.hpp"
#include "cli/convert/sources.hpp"
#include "cli/convert/terminal.hpp"
#include "log/log.hpp"
#include "output/text/tree.hpp"

namespace hotseam::cli {
namespace {

template <class Work>
[[noreturn]] void end_child_with(Work work) {
  try {
    const Status status = work();
    if (status) _exit(0);
    log::error(status.error().message);
  } catch (const std::exception& error) {
    log::error(error.what());
  }
  _exit(1);
}

// Where their paths lead nowhere, they are read as the agent's copies are. The descriptors stay open until the exit.
void offer_binaries(const Target& target, const recording::Recording& recording) {
  std::string paths;
  for (const recording::Module& module : recording.modules) {
    if (UniqueFd binary = target.open_file(module.path)) {
      paths += path_through(binary) + ":";
      binary.release();
    }
  }
  setenv(kRescuedFilesVariable, paths.c_str(), 1);
}

// The recording names the binaries, and they name their debug files. So a process reads them that can reach no more
// than the JVM can. Gives the chunk to append, or nothing.
std::string symbols_as_the_jvm(const Target& target, recording::RecordingFile& file) {
  constexpr unsigned kLongestSeconds = 300;
  const UniqueFd chunk(memfd_create("symbols", MFD_CLOEXEC));
  const pid_t child = fork();
  if (child == 0) {
    end_child_with([&]() -> Status {
      alarm(kLongestSeconds);
      setenv("HOTSEAM_CACHE_MB", "0", 1);
      for (const recording::Module& module : file.recording.modules) {
        if (module.path == kKernelModule) preload_kernel_symbols();
      }
      // In the JVM's root folder it would be missing, or somebody else's.
      if (file.recording.run.keeps_code) code::load_disassembler();
      close_all_but(chunk.get(), target.root().get());
      const Result<bool> has_entered = target.enter_root();
      if (!has_entered) return has_entered.error();
      if (!*has_entered) offer_binaries(target, file.recording);
      if (Status changed = target.become_user(); !changed) return changed;
      return write_all(chunk.get(), add_symbols(file, true, {})) ? kOk
                                                                 : Status(system_error("cannot pass the symbols on"));
    });
  }
  int status = -1;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  Result<std::string> bytes = read_file(path_through(chunk));
  return status == 0 && bytes ? std::move(*bytes) : "";
}

// This is an fcntl lock, which is independent of the flock that the agent holds on the file.
struct flock delivery_lock(short type) {
  return {.l_type = type, .l_whence = SEEK_SET};
}

Status deliver_when_done(const Target& target, const PlacedFile& recording, const Destination& destination) {
  while (flock(recording.fd().get(), LOCK_SH) != 0 && errno == EINTR) continue;
  // A file that is gone altogether was removed by a cleaner of /tmp, and is still ours.
  if (!target.find(recording.path()) && stat_of(recording.fd()).st_nlink != 0) {
    log::note("hotseam stop has ended the run, and writes its output");
    return kOk;
  }
  if (const Status delivered = destination.deliver(target, recording.fd(), true); !delivered) {
    return Error{delivered.error().message + ". The recording is kept as the JVM's " + quote(recording.path())};
  }
  target.move_exchange_file(recording.path());
  return kOk;
}

}  // namespace

bool is_own_stream(const std::string& file) {
  return file == "-" || descriptor_named(file);
}

std::string output_pattern(const Options& options) {
  return absolute_pattern(options.file.empty() ? default_file(options.format) : options.file);
}

Result<std::string> first_output(const Options& options, pid_t pid) {
  std::string pattern = output_pattern(options);
  for (size_t at = 0; (at = pattern.find('%', at)) != std::string::npos;) {
    const size_t brace = pattern.compare(at, 3, "%n{") == 0 ? pattern.find('}', at) : std::string::npos;
    const bool is_number = pattern.compare(at, 2, "%n") == 0;
    if (is_number) pattern.replace(at, brace != std::string::npos ? brace + 1 - at : 2, "0");
    at += is_number ? 1 : 2;
  }
  return expand_file_pattern(pattern, pid, time(nullptr));
}

Result<Destination> Destination::open(const Target& target, Options options) {
  const bool is_stream = is_own_stream(options.file);
  const std::string stream = options.file == "/dev/stdout" ? "-" : options.file;
  if (const Status open = descriptor_named(stream) ? check_writable(stream) : kOk; !open) return open.error();
  if (is_stream) options.file.clear();
  if (is_stream && !options.format) options.format = Format::text;
  const Result<std::string> path = first_output(options, target.process().pid());
  if (!path) return path.error();
  options.file = *path;
  const Result<Format> format = output_format(options);
  if (!format) return format.error();
  if (const Status fits = check_not_terminal(is_stream ? stream : *path, *format); !fits) return fits.error();

  Destination destination;
  destination.format_ = *format;
  destination.recording_path_ = recording_path_for(*path);
  // A stream needs no folder, and in a container the present one can seldom be written.
  destination.keeps_recording_ = destination.open_folder(target, is_stream ? destination.recording_path_ : *path);
  if (!destination.keeps_recording_ && !is_stream) return destination.keeps_recording_.error();
  if (is_stream) options.file = stream;
  destination.options_ = std::move(options);
  return destination;
}

Status Destination::open_folder(const Target& target, const std::string& path) {
  if (Status writable = check_writable(path); !writable) return writable;
  const UniqueFd root(::open("/", O_PATH | O_DIRECTORY | O_CLOEXEC));
  const std::optional<uid_t> distrusted = target.is_foreign() ? std::optional(target.credentials().user) : std::nullopt;
  folder_ = resolve_in(root, folder_of(path), distrusted);
  if (!folder_ && errno == ELOOP) {
    return Error{"the way to " + quote(path) + " has a link that the JVM or another user may have made; name the " +
                 "folder by its real path"};
  }
  if (!folder_) return system_error("cannot write " + quote(path));
  const Status checked = check(path);
  return checked ? check(recording_path_) : checked;
}

Status Destination::check(const std::string& path) const {
  struct stat status {};
  const bool exists = fstatat(folder_.get(), std::string(base_name(path)).c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0;
  if (exists && !S_ISREG(status.st_mode)) {
    return Error{"cannot write " + quote(path) + ": it is a link or a special file; remove it, or choose another name"};
  }
  if ((exists || errno == ENOENT) && faccessat(folder_.get(), ".", W_OK | X_OK, 0) == 0) return kOk;
  return Error{system_error("cannot write " + quote(path)).message + "; choose another place"};
}

// Whatever has the name by now is replaced, not opened.
Status Destination::write(const std::string& path, std::string_view bytes) const {
  if (is_own_stream(path)) return write_output(path, bytes);
  const int folder = folder_.get();
  const std::string temporary = ".hotseam-" + random_name() + ".tmp";
  const UniqueFd file(openat(folder, temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file && write_all(file.get(), bytes) &&
      renameat(folder, temporary.c_str(), folder, std::string(base_name(path)).c_str()) == 0) {
    return kOk;
  }
  const Error error = system_error("cannot write " + quote(path));
  unlinkat(folder, temporary.c_str(), 0);
  return error;
}

Status Destination::deliver(const Target& target, const UniqueFd& recording, bool is_whole) const {
  Result<OpenRecording> opened = open_recording(path_through(recording));
  if (!opened) return Error{"the JVM's recording cannot be read: " + opened.error().message};
  std::string bytes = opened->bytes.substr(0, opened->file.whole_size);
  bytes +=
      target.is_foreign() ? symbols_as_the_jvm(target, opened->file) : add_symbols(opened->file, true, options_.view);
  Result<recording::RecordingFile> file = recording::read_recording(bytes);
  if (!file) return Error{"the JVM's recording " + file.error().message};
  const bool has_symbols = file->finish.has_value();
  bytes += add_symbols_by_build_id(*file, target.is_foreign() ? options_.view : ViewOptions{});
  if (is_whole && !keeps_recording_) {
    log::warning("the recording is not kept: " + keeps_recording_.error().message);
  } else if (is_whole || format_ == Format::recording) {
    if (Status kept = write(recording_path_, bytes); !kept) return kept;
  }
  file->recording.run.is_running = opened->file.recording.run.is_running;
  if (const Status has = check_view(file->recording, options_.view); !has) {
    return Error{"the recording " + has.error().message};
  }
  if (!has_symbols) {
    log::warning("the JVM's files could not be read, so native frames have no names; try hotseam convert --finish");
  }
  // The recording itself is kept whole.
  const ViewOptions shown = format_ == Format::recording ? ViewOptions{.event = options_.view.event} : options_.view;
  if (Status prepared = prepare_view(file->recording, shown); !prepared) return prepared;
  if (format_ != Format::recording) {
    std::string contents;
    const Progress progress(options_);
    Progress::step("writing " + options_.file);
    const Profile profile = profile_for(std::move(file->recording), shown);
    if (Status found = output::check_callers(profile, shown); !found) return found;
    render_with_sources(profile, shown, format_, [&](std::string_view piece) {
      contents += piece;
      return true;
    });
    if (notes_spans(shown, format_)) note_spans(profile);
    if (Status written = write(options_.file, contents); !written) return written;
  }
  if (!is_own_stream(options_.file)) log::note("wrote " + options_.file);
  return kOk;
}

Result<pid_t> start_delivery_process(const Target& target, const PlacedFile& recording, const Destination& destination,
                                     bool keeps_streams) {
  struct flock lock = delivery_lock(F_RDLCK);
  fcntl(recording.fd().get(), F_OFD_SETLK, &lock);
  const pid_t child = fork();
  if (child < 0) return system_error("cannot start a process to wait for the recording");
  if (child > 0) return child;
  end_child_with([&] {
    setsid();
    std::signal(SIGPIPE, SIG_IGN);
    detach_streams(keeps_streams ? STDIN_FILENO : STDERR_FILENO);
    return deliver_when_done(target, recording, destination);
  });
}

bool has_delivery_process(const UniqueFd& recording) {
  struct flock lock = delivery_lock(F_WRLCK);
  return fcntl(recording.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace hotseam::cli
