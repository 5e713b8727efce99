#pragma once

#include "agent/loop/archive.hpp"
#include "agent/recorder.hpp"

namespace hotseam::agent {

// The files of a run with loop=. Apart from the archive, it belongs to the writer's thread.
class FileSeries {
 public:
  static constexpr uint32_t kDefaultKeep = 100;

  static bool is_wanted(const Options& options) { return options.sampling.loop_ns != 0 || options.sampling.loop_at; }
  // The options' output is known to be good.
  explicit FileSeries(const Options& options);

  // A file that could not be opened tells so when it is written to.
  OutputFiles open_next();
  // Ends the recorder's file, hands it to the archive, and begins the next.
  void rotate(Recorder& recorder);
  // Takes the outcome of each write, and warns when it changes.
  void report(const Status& written);

  Archive& archive() { return archive_; }

 private:
  FileNames names_;
  Archive archive_;
  uint64_t period_ = 0;
  bool is_failing_ = false;
  uint64_t damaged_periods_ = 0;
};

}  // namespace hotseam::agent
