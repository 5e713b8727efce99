#include "cli/conversion.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/file.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/finishing.hpp"
#include "cli/sources.hpp"
#include "output/events.hpp"
#include "output/render.hpp"

namespace hotseam::cli {
namespace {

Status append_finish(const std::string& path, size_t size_read, size_t whole_size, std::string_view chunk) {
  const UniqueFd fd(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK));
  const std::string failure = "cannot add the symbols to " + quote(path);
  if (!fd) return system_error(failure);
  const bool is_locked = flock(fd.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (is_locked || lseek(fd.get(), 0, SEEK_END) != static_cast<off_t>(size_read)) {
    return Error{failure + ": it is still being written"};
  }
  // They could not be read behind the damage, and cutting that off would lose what may yet be rescued.
  if (whole_size != size_read) return Error{failure + ": its end is damaged; convert it to another .hsr file"};
  if (write_all(fd.get(), chunk)) return kOk;
  const Error error = system_error(failure);
  return ftruncate(fd.get(), static_cast<off_t>(size_read)) == 0 ? error : system_error(failure);
}

// The agent holds a lock on the recording that it writes.
bool is_being_written(const std::string& path) {
  const UniqueFd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  return fd && flock(fd.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

// As input and as output, "-" is two different streams.
bool is_same_file(const std::string& output, const std::string& input) {
  return output != "-" && input != "-" && through_links(output) == through_links(input);
}

}  // namespace

Status write_output(const std::string& path, std::string_view bytes) {
  if (path != "-") return replace_file(path, bytes);
  if (!write_all(STDOUT_FILENO, bytes)) return system_error("cannot write to standard output");
  return kOk;
}

Result<OpenRecording> open_recording(const std::string& path) {
  std::signal(SIGXFSZ, SIG_IGN);  // so that an output past the size limit is an error like any other
  Result<std::string> bytes = read_file(path == "-" ? "/dev/stdin" : path);
  if (!bytes) return bytes.error();
  Result<recording::RecordingFile> file = recording::read_recording(*bytes);
  if (!file) return Error{quote(path) + " " + file.error().message};
  if (!file->recording.ended && path != "-" && is_being_written(path)) output::mark_as_running(file->recording);
  return OpenRecording{path, std::move(*bytes), std::move(*file)};
}

std::string add_symbols(recording::RecordingFile& file, bool afresh) {
  if (!file.finish || afresh) return Finisher(file.recording, std::move(file.finish)).finish();
  recording::apply_finish(std::move(*file.finish), file.recording);
  return "";
}

Result<Format> settle_output(Options& options, const std::string& input) {
  if (options.file == "-") return options.format.value_or(Format::text);
  if (options.file.empty()) {
    const std::string pattern = default_file(options.format);
    const std::string recording = recording_path_for(input == "-" ? "hotseam" : input);
    options.file = recording.substr(0, recording.rfind('.')) + pattern.substr(pattern.find('.'));
  }
  Result<Format> format = output_format(options);
  if (!format) return format;
  if (*format != Format::recording && is_same_file(options.file, input)) {
    return Error{"the output would replace the recording " + quote(input) + "; name another with -f"};
  }
  if (const Status writable = check_writable(options.file); !writable) return writable.error();
  return format;
}

Status write_conversion(const OpenRecording& input, const Options& options, Format format,
                        std::string_view finish_chunk, bool finishes_in_place) {
  const recording::Recording& recording = input.file.recording;
  for (const std::string& caveat : output::caveats(recording, options.view.event)) log::warning(caveat);

  const bool is_in_place = is_same_file(options.file, input.path);
  if (!is_in_place) {
    Status written = write_output(options.file, format == Format::recording
                                                    ? input.bytes.substr(0, input.file.whole_size).append(finish_chunk)
                                                    : render_with_sources(recording, options.view, format));
    if (!written) return written;
  }
  if ((finishes_in_place || is_in_place) && !finish_chunk.empty()) {
    Status appended = append_finish(input.path, input.bytes.size(), input.file.whole_size, finish_chunk);
    if (!appended && is_in_place) return appended;
    if (!appended) log::warning(appended.error().message);
  }
  if (options.file != "-") log::note("wrote " + options.file);
  return kOk;
}

}  // namespace hotseam::cli
