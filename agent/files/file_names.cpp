#include "agent/files/file_names.hpp"

#include <unistd.h>

#include <algorithm>
#include <memory>

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace hotseam::agent {
namespace {

constexpr std::string_view kRecordingEnding = ".hsr";

// Gives the pattern with `number` in the place of each %n.
Result<std::string> scan(std::string_view pattern, uint64_t number, PatternParts& parts) {
  std::string rest;
  for (size_t at = 0; at < pattern.size();) {
    const std::string_view code = pattern.substr(at, pattern[at] == '%' ? 2 : 1);
    at += code.size();
    parts.has_pid |= code == "%p";
    parts.has_time |= code == "%t";
    parts.has_number |= code == "%n";
    if (code != "%n") {
      rest += code;
    } else if (!pattern.substr(at).starts_with('{')) {
      rest += std::to_string(number);
    } else {
      const size_t end = pattern.find('}', at);
      const Result<uint64_t> most = parse_number(pattern.substr(at + 1, end - at - 1), 1, 100'000);
      if (end == std::string_view::npos || !most) {
        return Error{"bad pattern in " + quote(pattern) + "; write %n{MAX} with a number from 1 to 100000"};
      }
      parts.most_numbers = *most;
      rest += std::to_string(number % *most);
      at = end + 1;
    }
  }
  return rest;
}

// One more than the highest N of any STEM.N.hsr, so that the files of a service that restarts stay in order.
uint64_t first_free_number(const std::string& path) {
  const std::string recording = recording_path_for(path);
  std::string_view stem = base_name(recording);
  stem.remove_suffix(kRecordingEnding.size() - 1);
  uint64_t first = 0;
  for (std::string_view name : names_in(folder_of(path))) {
    if (!name.starts_with(stem) || !name.substr(stem.size()).ends_with(kRecordingEnding)) continue;
    name = name.substr(stem.size(), name.size() - stem.size() - kRecordingEnding.size());
    if (const Result<uint64_t> number = parse_number(name, 0, UINT32_MAX)) first = std::max(first, *number + 1);
  }
  return first;
}

// In `shape`, %t stands for a time, %n{MAX}, %n and %p for a number, and %% for itself.
bool has_shape(std::string_view name, std::string_view shape) {
  while (!shape.empty() && (shape[0] != '%' || shape.starts_with("%%"))) {
    if (!name.starts_with(shape[0])) return false;
    name.remove_prefix(1);
    shape.remove_prefix(shape[0] == '%' ? 2 : 1);
  }
  if (shape.empty()) return name.empty();
  const size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
  const std::string_view rest = shape.substr(shape.starts_with("%n{") ? shape.find('}') + 1 : 2);
  if (shape.starts_with("%t")) {
    constexpr std::string_view kTime = "00000000-000000";
    const auto fits = [](char in_name, char in_time) {
      return in_time == '0' ? in_name >= '0' && in_name <= '9' : in_name == in_time;
    };
    return std::ranges::equal(name.substr(0, kTime.size()), kTime, fits) && has_shape(name.substr(kTime.size()), rest);
  }
  for (size_t taken = digits; taken > 0; --taken) {
    if (has_shape(name.substr(taken), rest)) return true;
  }
  return false;
}

}  // namespace

std::string file_pattern(const Options& options) {
  if (options.file == "-") return "/dev/stdout";
  return absolute_pattern(options.file.empty() ? default_file(options.format) : options.file, options.folder);
}

PatternParts parts_of(std::string_view pattern) {
  PatternParts parts;
  return scan(pattern, 0, parts) ? parts : PatternParts{};
}

Result<std::string> expand_name(std::string_view pattern, uint64_t number, int64_t unix_seconds) {
  PatternParts parts;
  Result<std::string> rest = scan(pattern, number, parts);
  return rest ? expand_file_pattern(*rest, getpid(), unix_seconds) : rest;
}

std::string stem_of(const std::string& path) {
  return path.substr(0, recording_path_for(path).size() - kRecordingEnding.size());
}

std::string with_suffix(const std::string& path, const std::string& text) {
  const std::string stem = stem_of(path);
  return stem + text + path.substr(stem.size());
}

std::string pid_suffix(uint32_t attempt) {
  return "-" + std::to_string(getpid()) + (attempt == 0 ? "" : "_" + std::to_string(attempt));
}

bool is_device(const std::string& path) {
  return descriptor_named(path) || (path.starts_with("/dev/") && !path.starts_with("/dev/shm/"));
}

FileNames::FileNames(const Options& options) : pattern_(file_pattern(options)) {
  if (is_device(pattern_))
    device_ = std::exchange(pattern_, absolute_pattern(default_file(Format::recording), options.folder));
  parts_ = parts_of(pattern_);
  if (!parts_.has_time && !parts_.has_number) first_number_ = first_free_number(*expand_name(pattern_, 0, 0));
}

uint64_t FileNames::first_period() const {
  uint64_t oldest = 0;
  std::pair<int64_t, int64_t> oldest_time{INT64_MAX, 0};
  for (uint64_t number = 0; repeat() && number < most_numbers(); ++number) {
    struct stat status {};
    if (stat(of(number, 0, 0).recording.c_str(), &status) != 0) return number;
    const std::pair<int64_t, int64_t> changed{status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    if (changed >= oldest_time) continue;
    oldest = number;
    oldest_time = changed;
  }
  return oldest;
}

bool FileNames::could_name_recording(std::string_view name) const {
  const std::string stem =
      std::string(base_name(stem_of(pattern_))) + (parts_.has_time || parts_.has_number ? "" : ".%n");
  return has_shape(name, stem + ".hsr") || has_shape(name, stem + "_%n.hsr");
}

FilePaths FileNames::of(uint64_t period, int64_t unix_seconds, uint32_t attempt) const {
  const std::string name = *expand_name(pattern_, period, unix_seconds);
  std::string suffix = parts_.has_time || parts_.has_number ? "" : "." + std::to_string(first_number_ + period);
  if (attempt != 0) suffix += "_" + std::to_string(attempt);
  return {device_.empty() ? with_suffix(name, suffix) : device_, with_suffix(recording_path_for(name), suffix)};
}

}  // namespace hotseam::agent
