#include "agent/record/file_series.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <ctime>

#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "log/log.hpp"
#include "log/xlog.hpp"

namespace hotseam::agent {
namespace {

bool exists(const std::string& path) {
  struct stat status {};
  return !is_device(path) && lstat(path.c_str(), &status) == 0;
}

}  // namespace

FileSeries::FileSeries(const Options& options)
    : names_(options),
      retention_(options.sampling, names_),
      archive_(options.sampling.keep.value_or(0), &retention_, !options.sampling.push_url.empty()),
      period_(names_.first_period()) {}

OutputFiles FileSeries::open_next() {
  constexpr uint32_t kMostAttempts = 1000;
  const time_t now = time(nullptr);
  const auto is_in_use = [](const FilePaths& paths) { return exists(paths.recording) || exists(paths.output); };
  // Only %n{MAX} asks for files to be replaced. A plain %n passes over the numbers of an earlier run.
  const bool replaces = names_.repeat() && names_.most_numbers() != 0;
  while (names_.repeat() && !replaces && is_in_use(names_.of(period_, now, 0))) ++period_;
  const uint64_t period = period_++;
  for (uint32_t attempt = 0;; ++attempt) {
    FilePaths paths = names_.of(period, now, attempt);
    const bool is_last = attempt == kMostAttempts;
    const bool is_free = replaces && attempt == 0 ? archive_.free_name(paths.recording) : !is_in_use(paths);
    if (!is_free && is_last) return OutputFiles::failed(paths, Error{"too many files like " + quote(paths.output)});
    if (!is_free) continue;
    OutputFiles files = OutputFiles::open_at(std::move(paths));
    if (!files.is_taken() || is_last) return files;
  }
}

void FileSeries::rotate(Recorder& recorder) {
  const Status ended = recorder.end_file();
  report(ended, recorder.files());
  if (!ended) ++damaged_periods_;
  // The recorder hands the file over first, so that a run which ends here does not convert it a second time.
  if (const OutputFiles last = recorder.continue_in({}); last.has_content()) archive_.add(last.paths());

  OutputFiles next = open_next();
  if (has_trouble_) next.silence();
  if (has_trouble_ && names_.most_numbers() != 0) free_temporary_name(next.paths());
  next.fall_back();
  archive_.begin(next.paths().recording);
  recorder.continue_in(std::move(next));
  HOTSEAM_XLOG(info, "sampler", "recording to " + recorder.files().recording_path());
  if (!ended) recorder.report({"period-lost", {}, damaged_periods_});
}

// %n{MAX} bounds the files in the temporary folder too.
void FileSeries::free_temporary_name(const FilePaths& wanted) {
  const Result<std::string> folder = temporary_folder();
  const auto there = [&](const std::string& path) { return *folder + "/" + std::string(base_name(path)); };
  if (!folder || !archive_.free_name(there(wanted.recording))) return;
  unlink(there(wanted.recording).c_str());
  unlink(there(wanted.output).c_str());
}

void FileSeries::report(const Status& written, const OutputFiles& files) {
  const bool is_written = written && !files.has_backlog();
  const bool has_trouble = !is_written || files.is_displaced();
  // A file that is not silent has given its own warnings.
  const bool has_recovered = is_failing_ || (has_trouble_ && !has_trouble && files.is_silent());
  if (is_written && has_recovered) log::warning("the profile is being written again, to " + quote(files.output_path()));
  if (!written && !is_failing_) {
    log::warning(written.error().message + ". Samples are lost until a later period can be written; each tries again");
  }
  is_failing_ = !written || (is_failing_ && !is_written);
  has_trouble_ = has_trouble;
}

}  // namespace hotseam::agent
