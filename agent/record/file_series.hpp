#pragma once

#include "agent/files/archive.hpp"
#include "agent/record/recorder.hpp"

namespace hotseam::agent {

// The files of a run with loop=. Apart from the archive, it belongs to the writer's thread.
class FileSeries {
 public:
  // The options' pattern is known to expand.
  explicit FileSeries(const Options& options);

  // Opens the next file where it was asked for. A failure shows when the file is written to.
  OutputFiles open_next();
  // Ends the recorder's file, hands it to the archive, and begins the next.
  void rotate(Recorder& recorder);
  // Takes the outcome of each write, and warns when it changes.
  void report(const Status& written, const OutputFiles& files);

  Archive& archive() { return archive_; }

 private:
  void free_temporary_name(const FilePaths& wanted);

  FileNames names_;
  const Retention retention_;
  Archive archive_;
  uint64_t period_;
  bool is_failing_ = false;
  bool has_trouble_ = false;  // failing, or the files are in the temporary folder
  uint64_t damaged_periods_ = 0;
};

}  // namespace hotseam::agent
