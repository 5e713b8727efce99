#include "cli/convert/conversion.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "analysis/summary.hpp"
#include "base/earlier_warnings.hpp"
#include "base/file.hpp"
#include "base/file_lock.hpp"
#include "base/text.hpp"
#include "cli/convert/finishing.hpp"
#include "cli/convert/memory_watch.hpp"
#include "cli/convert/sources.hpp"
#include "cli/convert/terminal.hpp"
#include "log/log.hpp"
#include "output/text/spans.hpp"
#include "output/text/tree.hpp"
#include "recording/encode.hpp"
#include "recording/narrow.hpp"

namespace hotseam::cli {
namespace {

Status append_finish(const std::string& path, size_t size_read, size_t whole_size, std::string_view chunk) {
  const UniqueFd fd(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK));
  const std::string failure = "cannot add the symbols to " + quote(path);
  if (!fd) return system_error(failure);
  if (!try_to_lock(fd.get()) || lseek(fd.get(), 0, SEEK_END) != static_cast<off_t>(size_read)) {
    return Error{failure + ": it is still being written"};
  }
  // Symbols appended after a damaged chunk would never be read, and truncating the file would lose data.
  if (whole_size != size_read) return Error{failure + ": its end is damaged; convert it to another .hsr file"};
  if (write_all(fd.get(), chunk)) return kOk;
  const Error error = system_error(failure);
  return ftruncate(fd.get(), static_cast<off_t>(size_read)) == 0 ? error : system_error(failure);
}

bool names_a_store(const ViewOptions& view) {
  return !view.debug_dirs.empty() || view.uses_debuginfod;
}

// As input and as output, "-" is two different streams.
bool is_same_file(const std::string& output, const std::string& input) {
  return output != "-" && input != "-" && through_links(output) == through_links(input);
}

Error would_replace(const std::string& input) {
  return Error{"the output would replace the input " + quote(input) + "; name another with -f"};
}

bool is_terminal(const std::string& path) {
  if (path == "-") return isatty(STDOUT_FILENO) != 0;
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISCHR(status.st_mode)) return false;
  const UniqueFd fd(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  return fd && isatty(fd.get()) != 0;
}

std::string default_output(const std::vector<std::string>& inputs, std::optional<Format> format) {
  std::string_view input = inputs.size() > 1 ? "merged" : std::string_view(inputs.front());
  if (input.ends_with(".gz")) input.remove_suffix(3);
  const std::string recording = recording_path_for(input == "-" ? "hotseam" : input);
  const std::string pattern = default_file(format);
  return recording.substr(0, recording.rfind('.')) + pattern.substr(pattern.find('.'));
}

Result<std::string> recording_bytes(const OpenRecording& input, const ViewOptions& view,
                                    std::string_view finish_chunk) {
  if (view.has_patterns()) {
    log::warning(
        "a recording keeps every stack; include, require and exclude apply when it is converted to another format");
  }
  // An older file may hold raw stack memory and kernel addresses, which encoding leaves out.
  const bool is_older = input.file.recording.format_version < recording::kFormatVersion;
  if (input.bytes.empty() || is_older || recording::narrows(view))
    return recording::encode_recording(input.file.recording);
  return input.bytes.substr(0, input.file.whole_size).append(finish_chunk);
}

Status write_in_pieces(const std::string& path, const FileWriter& write) {
  if (path != "-") return replace_file(path, write);
  if (!write(STDOUT_FILENO)) return system_error("cannot write to standard output");
  return kOk;
}

void warn_of(const std::vector<Degradation>& all) {
  for (const Degradation& each : all) {
    const std::string text = recording::describe(each);
    (is_new_warning(text) ? log::warning : log::note)(text);
  }
}

// Rendering consumes the recording.
Status write_view(OpenRecording& input, const ViewOptions& view, Format format, std::string_view finish_chunk,
                  const std::string& path) {
  if (format == Format::recording) {
    const Result<std::string> bytes = recording_bytes(input, view, finish_chunk);
    return bytes ? write_output(path, *bytes) : bytes.error();
  }
  std::string().swap(input.bytes);
  Progress::step("writing " + (path == "-" ? "the output" : path));
  const Profile profile = profile_for(std::move(input.file.recording), view);
  if (Status found = output::check_callers(profile, view); !found) return found;
  Status written = write_in_pieces(path, [&](int fd) {
    // A pager at the other end of a pipe has the terminal too.
    const bool is_shown = lseek(fd, 0, SEEK_CUR) < 0;
    return render_with_sources(profile, view, format, [&](std::string_view text) {
      if (is_shown) Progress::end();
      return write_all(fd, text);
    });
  });
  if (notes_spans(view, format)) note_spans(profile);
  return written;
}

}  // namespace

Status write_output(const std::string& path, std::string_view bytes) {
  Progress::end();
  return write_in_pieces(path, [bytes](int fd) { return write_all(fd, bytes); });
}

Result<OpenRecording> open_recording(const std::string& path) {
  watch_memory_limit();
  Result<std::string> bytes = read_file(path == "-" ? "/dev/stdin" : path);
  if (!bytes) return bytes.error();
  return parse_recording(path, std::move(*bytes));
}

Result<OpenRecording> parse_recording(const std::string& path, std::string bytes) {
  std::signal(SIGXFSZ, SIG_IGN);  // so that an output past the size limit is an error like any other
  Result<recording::RecordingFile> file = recording::read_recording(bytes);
  if (!file) return Error{quote(path) + " " + file.error().message};
  if (!file->recording.run.ended && path != "-" &&
      is_being_written(UniqueFd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)).get()))
    file->recording.run.is_running = true;
  return OpenRecording{path, std::move(bytes), std::move(*file), path != "-"};
}

std::string add_symbols(recording::RecordingFile& file, bool afresh, const ViewOptions& view) {
  if (file.recording.finished) return "";
  if (!file.finish || afresh) return Finisher(file.recording, std::move(file.finish), view).finish();
  if (!names_a_store(view)) return add_symbols_by_build_id(file, view);
  return Finisher(file.recording, std::move(file.finish), view, Finisher::Scope::missing).finish();
}

std::string add_symbols_by_build_id(recording::RecordingFile& file, const ViewOptions& view) {
  if (!file.finish) return "";
  if (names_a_store(view) || index_knows_more(file.recording, *file.finish)) {
    return Finisher(file.recording, std::move(file.finish), view, Finisher::Scope::missing_by_build_id).finish();
  }
  recording::apply_finish(std::move(*file.finish), file.recording);
  return "";
}

Status check_debug_dirs(const ViewOptions& view) {
  if (std::getenv("HOTSEAM_FROM_AGENT") != nullptr) return kOk;
  return symbols::SymbolStore(view.debug_dirs, false).check();
}

Status check_not_terminal(const std::string& path, Format format) {
  if (!has_trait(format, kIsBinary) || !is_terminal(path)) return kOk;
  return Error{"this format is binary, and would garble the terminal; name a file with -f, or redirect the output"};
}

Result<Format> settle_output(Options& options, const std::vector<std::string>& inputs) {
  std::signal(SIGXFSZ, SIG_IGN);
  if (options.file.empty()) options.file = default_output(inputs, options.format);
  Result<Format> format = options.file == "-" ? options.format.value_or(Format::text) : output_format(options);
  if (!format) return format;
  if (const Status fits = check_not_terminal(options.file, *format); !fits) return fits.error();
  if (options.file == "-") return format;
  // A single recording only gets its symbols then.
  const bool may_be_input = *format == Format::recording && inputs.size() == 1;
  for (const std::string& input : inputs) {
    if (!may_be_input && is_same_file(options.file, input)) return would_replace(input);
  }
  if (const Status writable = check_writable(options.file); !writable) return writable.error();
  return format;
}

Status prepare_view(recording::Recording& recording, const ViewOptions& view) {
  if (const Status narrowed = recording::narrow(recording, view); !narrowed) {
    return Error{"the input " + narrowed.error().message};
  }
  warn_of(caveats(recording, view.event));
  for (const Degradation& other : recording.degradations) {
    if (!other.event || other.event == view.event) continue;
    log::note(recording.run.events.name_of(*other.event) + ": " + recording::describe(other));
  }
  return kOk;
}

Profile profile_for(recording::Recording recording, const ViewOptions& view) {
  Profile profile = build_profile(std::move(recording));
  warn_of(caveats_of_options(profile, view));
  return profile;
}

bool notes_spans(const ViewOptions& view, Format format) {
  return format == Format::html && view.event == Event::spans;
}

void note_spans(const Profile& profile) {
  constexpr size_t kRows = 3;
  const std::string text = output::write_spans(spans::explain(profile, deopt::analyze(profile)), kRows) +
                           output::write_deadlocks(spans::find_deadlocks(profile));
  Progress::end();
  for (const std::string_view line : split(text, '\n')) {
    if (!line.empty()) log::note(line);
  }
}

Status write_conversion(OpenRecording& input, const Options& options, Format format, std::string_view finish_chunk,
                        bool finishes_in_place) {
  const bool is_in_place = is_same_file(options.file, input.path);
  if (is_in_place && !input.is_as_stored) return would_replace(input.path);
  const size_t size_read = input.bytes.size();
  ViewOptions view = options.view;
  if (is_in_place && recording::narrows(view)) {
    log::warning(quote(input.path) + " stays whole; from, to and thread apply when it is converted to another file");
    view = {.event = view.event};
  }
  Status written = prepare_view(input.file.recording, view);
  if (written && !is_in_place) written = write_view(input, view, format, finish_chunk, options.file);
  if ((finishes_in_place || is_in_place) && !finish_chunk.empty()) {
    Status appended = append_finish(input.path, size_read, input.file.whole_size, finish_chunk);
    if (!appended && is_in_place) return appended;
    if (!appended) log::warning(appended.error().message);
  }
  Progress::end();
  if (written && options.file != "-" && !descriptor_named(options.file)) log::note("wrote " + options.file);
  return written;
}

}  // namespace hotseam::cli
