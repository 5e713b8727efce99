#pragma once

#include "options/options.hpp"

namespace hotseam::agent {

struct FilePaths {
  std::string output;
  std::string recording;

  bool operator==(const FilePaths&) const = default;
};

// What a pattern in file= has besides plain text.
struct PatternParts {
  bool has_pid = false;
  bool has_time = false;
  bool has_number = false;
  uint64_t most_numbers = 0;  // the MAX of %n{MAX}
};

// Absolute, as the application may change its folder.
std::string file_pattern(const Options& options);
PatternParts parts_of(std::string_view pattern);
// As expand_file_pattern, and with %n and %n{MAX}.
Result<std::string> expand_name(std::string_view pattern, uint64_t number, int64_t unix_seconds);
std::string stem_of(const std::string& path);
// Puts `text` before the ending.
std::string with_suffix(const std::string& path, const std::string& text);
// "-PID", and from the second attempt on "-PID_N": containers that share a folder often have the same pid too.
std::string pid_suffix(uint32_t attempt);

inline bool is_loop(const Options& options) {
  return options.sampling.loop_ns != 0 || options.sampling.loop_at;
}

// True for a name such as /dev/stdout, which can have no recording beside it.
bool is_device(const std::string& path);

// The names of a loop's files.
class FileNames {
 public:
  // The options' pattern is known to expand.
  explicit FileNames(const Options& options);

  // Each further attempt gives another name for the same period.
  FilePaths of(uint64_t period, int64_t unix_seconds, uint32_t attempt) const;
  // Whether `of` gives this file name for some process, time, period and attempt.
  bool could_name_recording(std::string_view name) const;
  // Whether the names can repeat, in this run or the next.
  bool repeat() const { return parts_.has_number && !parts_.has_time; }
  uint64_t most_numbers() const { return parts_.most_numbers; }
  // With %n{MAX}: the first number that is free, or else the one that an earlier run used longest ago.
  uint64_t first_period() const;

 private:
  std::string device_;
  std::string pattern_;
  PatternParts parts_;
  uint64_t first_number_ = 0;
};

}  // namespace hotseam::agent
