#include "agent/files/retention.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "agent/files/unsent_periods.hpp"
#include "agent/signal/thread_clock.hpp"
#include "base/file.hpp"
#include "base/file_lock.hpp"
#include "base/own_files.hpp"
#include "base/text.hpp"
#include "log/log.hpp"
#include "log/xlog.hpp"
#include "recording/format.hpp"

namespace hotseam::agent {
namespace {

struct OwnFile {
  uint64_t changed_ns;
  uint64_t size;
};

struct StoredPeriod {
  OwnFile both;
  FilePaths paths;  // with no output if there is none of ours
};

// An ordinary file of this user, and no link.
std::optional<OwnFile> own_file(const std::string& path, OwnFiles& own) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || !own.has(status)) return std::nullopt;
  return OwnFile{status.st_mtim.tv_sec * kSecond + status.st_mtim.tv_nsec, static_cast<uint64_t>(status.st_size)};
}

UniqueFd open_to_read(const std::string& path) {
  return UniqueFd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW));
}

bool begins_as_recording(const std::string& path) {
  std::string start(recording::kMagic.size(), 0);
  return read(open_to_read(path).get(), start.data(), start.size()) > 0 && start == recording::kMagic;
}

std::optional<StoredPeriod> stored_period(const std::string& recording, const std::string& output_ending,
                                          OwnFiles& own) {
  const std::optional<OwnFile> recorded = own_file(recording, own);
  if (!recorded || !begins_as_recording(recording)) return std::nullopt;
  StoredPeriod period{*recorded, {"", recording}};
  const std::string output = stem_of(recording) + output_ending;
  const std::optional<OwnFile> written = output != recording ? own_file(output, own) : std::nullopt;
  // A conversion adds the symbols to the recording last. So an output that is newer has been written by somebody else.
  if (written && written->changed_ns <= recorded->changed_ns) {
    period.paths.output = output;
    period.both.size += written->size;
  }
  return period;
}

}  // namespace

void Retention::enforce(const FilePaths& latest, const std::function<bool(const std::string&)>& is_needed) const {
  if (most_bytes_ == 0 && longest_age_ns_ == 0) return;
  const std::string folder = folder_of(latest.recording);
  const std::string ending = is_device(latest.output) ? ".hsr" : latest.output.substr(stem_of(latest.output).size());
  std::vector<StoredPeriod> periods;
  uint64_t total = 0;
  OwnFiles own(folder);
  for (const std::string& name : names_in(folder)) {
    if (!names_.could_name_recording(name)) continue;
    std::optional<StoredPeriod> period = stored_period(std::string(folder).append("/").append(name), ending, own);
    if (!period) continue;
    total += period->both.size;
    periods.push_back(std::move(*period));
  }
  std::ranges::sort(periods, {}, [](const StoredPeriod& period) { return period.both.changed_ns; });
  const uint64_t now_ns = read_clock(CLOCK_REALTIME);
  for (const auto& [both, paths] : periods) {
    const bool is_old = longest_age_ns_ != 0 && now_ns > both.changed_ns && now_ns - both.changed_ns > longest_age_ns_;
    if (!is_old && (most_bytes_ == 0 || total <= most_bytes_)) return;
    if (paths.recording == latest.recording || is_needed(paths.recording) ||
        is_being_written(open_to_read(paths.recording).get()) ||
        (!push_url_.empty() && UnsentPeriods::is_noted(spool_beside(paths.recording, push_url_), paths.recording)))
      continue;
    total -= both.size;
    if (!paths.output.empty()) delete_old_file(paths.output);
    delete_old_file(paths.recording);
  }
}

void delete_old_file(const std::string& path) {
  if (unlink(path.c_str()) == 0) {
    HOTSEAM_XLOG(info, "sampler", "deleted " + path);
  } else if (errno != ENOENT) {
    log::warning(system_error("cannot delete " + quote(path)).message);
  }
}

}  // namespace hotseam::agent
