#include "agent/loop/file_series.hpp"

#include <sys/stat.h>

#include <ctime>

#include "base/log.hpp"
#include "base/text.hpp"
#include "base/xlog/xlog.hpp"

namespace hotseam::agent {
namespace {

bool exists(const std::string& path) {
  struct stat status {};
  return !is_device(path) && lstat(path.c_str(), &status) == 0;
}

}  // namespace

FileSeries::FileSeries(const Options& options)
    : names_(options),
      archive_(options.sampling.keep.value_or(std::max<uint64_t>(kDefaultKeep, names_.most_numbers()))) {}

OutputFiles FileSeries::open_next() {
  constexpr uint32_t kMostAttempts = 1000;
  const time_t now = time(nullptr);
  const uint64_t period = period_++;
  for (uint32_t attempt = 0;; ++attempt) {
    FilePaths paths = names_.of(period, now, attempt);
    const bool is_last = attempt == kMostAttempts;
    const bool is_free = names_.repeat() && attempt == 0 ? archive_.let_go(paths.recording)
                                                         : !exists(paths.recording) && !exists(paths.output);
    if (!is_free && is_last) return OutputFiles::failed(paths, Error{"too many files like " + quote(paths.output)});
    if (!is_free) continue;
    OutputFiles files = OutputFiles::open_at(std::move(paths));
    if (!files.is_taken() || is_last) return files;
  }
}

void FileSeries::rotate(Recorder& recorder) {
  const Status ended = recorder.end_file();
  if (!ended) report(ended);
  if (!ended) ++damaged_periods_;
  // The recorder lets go first, so that a run which ends here does not convert the file a second time.
  if (const OutputFiles last = recorder.continue_in({}); last.has_content()) archive_.add(last.paths());

  recorder.continue_in(open_next());
  HOTSEAM_XLOG(info, "sampler", "recording to " + recorder.files().recording_path());
  if (!ended) {
    recorder.set_degradation("an earlier period is missing or cut short, as its file could not be written",
                             damaged_periods_);
  }
}

void FileSeries::report(const Status& written) {
  if (std::exchange(is_failing_, !written) == !written) return;
  if (written) return log::warning("the profile is being written again");
  log::warning(written.error().message + ". Samples are lost until a later period can be written; each tries again");
}

}  // namespace hotseam::agent
