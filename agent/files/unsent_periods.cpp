#include "agent/files/unsent_periods.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "agent/files/file_names.hpp"
#include "agent/signal/thread_clock.hpp"
#include "base/checksum.hpp"
#include "base/file_lock.hpp"
#include "base/own_files.hpp"
#include "base/text.hpp"
#include "log/log.hpp"
#include "recording/format.hpp"

namespace hotseam::agent {
namespace {

constexpr std::string_view kNoteEnding = ".unsent";

// A recording may be renamed, and its name used again. Its first chunk has its time, so that chunk's checksum tells it
// from others. Empty if it has none.
std::string mark_of(const std::string& recording) {
  std::string header(recording::kChunkHeaderSize, 0);
  const UniqueFd fd = open_file(recording, O_RDONLY | O_NONBLOCK);
  const ssize_t got = pread(fd.get(), header.data(), header.size(), recording::kFileHeaderSize);
  return got == std::ssize(header) ? hex_of_bytes(header) : "";
}

std::string ending_of_note(const std::string& recording) {
  return "-" + mark_of(recording).append(kNoteEnding);
}

// Empty if it is gone.
std::string find_recording(const std::string& last_seen, std::string_view note_name) {
  const auto is_noted = [&](const std::string& path) { return note_name.ends_with(ending_of_note(path)); };
  if (is_noted(last_seen)) return last_seen;
  // The next run sets it aside, if it wants the name.
  const std::string stem(base_name(stem_of(last_seen)));
  for (const std::string& name : names_in(folder_of(last_seen))) {
    std::string path = folder_of(last_seen).append("/").append(name);
    if (name.starts_with(stem) && name.ends_with(".hsr") && is_noted(path)) return path;
  }
  return "";
}

}  // namespace

// Services that share a folder must not send each other's profiles, to another receiver or with other headers.
std::string spool_beside(const std::string& recording, const std::string& url) {
  const char* service = std::getenv("OTEL_SERVICE_NAME");
  const std::string owner = url + " " + std::to_string(geteuid()) + " " + (service != nullptr ? service : "");
  return folder_of(recording) + "/hotseam-spool-" + hex(crc32(owner));
}

Status UnsentPeriods::note(const std::string& spool, const std::string& recording) {
  // Each takes one of the application's descriptors.
  constexpr size_t kMostNotes = 16;
  const std::string mark = mark_of(recording);
  mkdir(spool.c_str(), 0700);
  const std::lock_guard lock(mutex_);
  if (mark.empty()) return Error{"it cannot be read"};
  if (notes_.size() == kMostNotes) return Error{std::to_string(kMostNotes) + " earlier periods wait to be converted"};
  if (!is_own_folder(spool)) return Error{quote(spool) + " is not a folder of this user's"};
  const std::string path =
      spool + "/" + std::to_string(read_clock(CLOCK_REALTIME)) + "-" + mark + std::string(kNoteEnding);
  // It gets its name once it is locked, or another run could take it for one that was left.
  const std::string unfinished = path + ".part";
  UniqueFd fd = open_file(unfinished, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (!fd) return system_error("cannot write to " + quote(spool));
  if (flock(fd.get(), LOCK_EX | LOCK_NB) != 0 || !write_all(fd.get(), recording) ||
      rename(unfinished.c_str(), path.c_str()) != 0) {
    const Error error = system_error("cannot keep a locked file in " + quote(spool));
    unlink(unfinished.c_str());
    return error;
  }
  // A recording that has moved to another folder is noted again.
  unlink(std::exchange(notes_[mark], {path, recording, HeldFile(std::move(fd))}).path.c_str());
  return kOk;
}

UnsentPeriods::Note UnsentPeriods::take(const std::string& recording) {
  const std::string mark = mark_of(recording);
  const std::lock_guard lock(mutex_);
  // One that was deleted has no mark.
  const auto found = std::ranges::find_if(
      notes_, [&](const auto& each) { return mark.empty() ? each.second.recording == recording : each.first == mark; });
  return found != notes_.end() ? std::move(notes_.extract(found).mapped()) : Note{};
}

bool UnsentPeriods::is_noted(const std::string& spool, const std::string& recording) {
  const std::string ending = ending_of_note(recording);
  return std::ranges::any_of(names_in(spool), [&](const std::string& name) { return name.ends_with(ending); });
}

void UnsentPeriods::for_each_left(const std::string& spool, const std::function<bool(const Note&)>& visit) {
  // In a shared folder, another user could have made it, to have us send a file of theirs.
  if (!is_own_folder(spool)) return;
  std::vector<std::string> names = names_in(spool);
  std::ranges::sort(names);
  for (const std::string& name : names) {
    if (!name.ends_with(kNoteEnding)) continue;
    const std::string path = std::string(spool).append("/").append(name);
    UniqueFd fd = open_to_lock(path);
    if (flock(fd.get(), LOCK_EX | LOCK_NB) != 0) continue;
    // This fails if its run has deleted it since it was opened.
    const Result<std::string> last_seen = read_file(path, PATH_MAX);
    if (!last_seen) continue;
    if (const std::string recording = find_recording(*last_seen, name); recording.empty()) {
      log::warning("an earlier run did not send " + quote(*last_seen) + ", and that recording is gone");
      unlink(path.c_str());
    } else if (!visit({path, recording, HeldFile(std::move(fd))})) {
      return;
    }
  }
}

}  // namespace hotseam::agent
