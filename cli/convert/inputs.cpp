#include "cli/convert/inputs.hpp"

#include <malloc.h>
#include <sys/stat.h>

#include <map>

#include "base/file.hpp"
#include "base/text.hpp"
#include "cli/convert/jfr_reader.hpp"
#include "cli/convert/memory_watch.hpp"
#include "cli/convert/terminal.hpp"
#include "profile/import/gzip.hpp"
#include "profile/import/import.hpp"
#include "profile/import/jfr_events.hpp"
#include "recording/merge.hpp"

namespace hotseam::cli {
namespace {

struct AnyInput {
  OpenRecording opened;
  std::optional<recording::Recording> before;
};

std::string readable_path(const std::string& path) {
  return path == "-" ? "/dev/stdin" : path;
}

Result<AnyInput> open_any(const std::string& path, const ViewOptions& view) {
  // The C library would raise this limit as tables grow, and then keep the memory that they have outgrown.
  mallopt(M_MMAP_THRESHOLD, kMebibyte / 8);
  watch_memory_limit();
  Progress::step("reading " + std::string(base_name(path)));
  Result<std::string> bytes = read_file(readable_path(path));
  if (!bytes) return bytes.error();
  const bool is_packed = input::is_gzip(*bytes);
  const bool is_packed_recording = is_packed && input::is_recording(input::gunzip_start(*bytes, 64));
  const uint64_t most_frames = is_packed ? input::most_frames_in(bytes->size()) : UINT64_MAX;
  Result<input::Unpacked> contents =
      is_packed ? input::gunzip(*bytes, is_packed_recording ? input::kRecordingUnpackLimit : input::UnpackLimit{})
                : input::Unpacked{std::move(*bytes)};
  if (!contents) return Error{quote(path) + " " + contents.error().message};

  if (input::is_recording(contents->bytes) && !(is_packed && contents->bytes.empty())) {
    Result<OpenRecording> opened = parse_recording(path, std::move(contents->bytes));
    if (!opened) return opened.error();
    opened->is_as_stored = !is_packed && path != "-";
    return AnyInput{std::move(*opened)};
  }
  if (input::is_jfr(contents->bytes)) {
    Result<recording::Recording> recording = read_jfr(std::move(contents->bytes), path);
    if (!recording) return Error{quote(path) + " " + recording.error().message};
    return AnyInput{{.path = path, .file = {std::move(*recording)}}};
  }
  Result<input::Imported> imported =
      input::import_collapsed(std::move(contents->bytes), path, {contents->is_cut_short, view.columns, most_frames});
  if (!imported) return Error{quote(path) + " " + imported.error().message};
  return AnyInput{{.path = path, .file = {std::move(imported->recording)}}, std::move(imported->before)};
}

Result<OpenRecording> open_last_column(const std::string& path, const ViewOptions& view) {
  Result<AnyInput> any = open_any(path, view);
  if (!any) return any.error();
  if (any->before) {
    using Code = recording::DegradationCode;
    any->opened.file.recording.degradations.push_back(
        {view.columns == 0 ? Code("maybe-second-column") : Code("second-column"), {quote(path), shell_word(path)}});
  }
  return std::move(any->opened);
}

}  // namespace

Result<Input> open_input(const std::string& path, const ViewOptions& view) {
  Result<AnyInput> any = open_any(path, view);
  if (!any) return any.error();
  add_symbols(any->opened.file, false, view);
  any->opened.file.recording.run.file_name = path;
  return Input{std::move(any->opened.file.recording), std::move(any->before)};
}

Result<recording::Recording> open_inputs(const std::vector<std::string>& paths, const ViewOptions& view) {
  // Reading a file twice takes time, which only a large merge makes up for in memory.
  constexpr size_t kMostBytesHeld = 2 * kMebibyte;
  const auto read = [&](const std::string& path) -> Result<OpenRecording> {
    Result<OpenRecording> opened = open_last_column(path, view);
    if (!opened) return opened;
    add_symbols(opened->file, false, view);
    opened->file.recording.run.file_name = path;
    return opened;
  };
  size_t bytes = 0;
  std::vector<recording::Recording> recordings;
  std::map<std::pair<dev_t, ino_t>, std::string> seen;
  for (const std::string& path : paths) {
    struct stat status {};
    if (stat(readable_path(path).c_str(), &status) == 0 &&
        !seen.try_emplace({status.st_dev, status.st_ino}, path).second) {
      const std::string& first = seen[{status.st_dev, status.st_ino}];
      recordings.front().degradations.push_back(first == path
                                                    ? recording::Degradation{"given-twice", {quote(path)}}
                                                    : recording::Degradation{"same-file", {quote(path), quote(first)}});
      continue;
    }
    Result<OpenRecording> opened = read(path);
    if (!opened) return opened.error();
    recording::Recording& whole = opened->file.recording;
    const bool can_read_again =
        S_ISREG(status.st_mode) && path != "-" && whole.run.has_times() && !whole.run.is_running;
    // The first stays, since a note of a repeated name may be added to it.
    const bool is_held = recordings.empty() || !can_read_again || (bytes += status.st_size) <= kMostBytesHeld;
    recordings.push_back(is_held ? std::move(whole) : recording::outline_of(whole));
  }
  Progress::step("merging " + std::to_string(recordings.size()) + " inputs");
  const auto read_again = [&](const std::string& path) -> Result<recording::Recording> {
    Result<OpenRecording> opened = read(path);
    if (!opened) return opened.error();
    return std::move(opened->file.recording);
  };
  return recording::merge(std::move(recordings), {read_again, &view});
}

Result<OpenRecording> open_for_conversion(const std::vector<std::string>& paths, const ViewOptions& view) {
  if (paths.size() == 1) return open_last_column(paths.front(), view);
  Result<recording::Recording> merged = open_inputs(paths, view);
  if (!merged) return merged.error();
  return OpenRecording{.file = {std::move(*merged)}};
}

}  // namespace hotseam::cli
