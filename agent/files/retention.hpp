#pragma once

#include <functional>

#include "agent/files/file_names.hpp"

namespace hotseam::agent {

// The options maxsize and maxage. They go by what is in a folder, and so reach the files of earlier runs too.
class Retention {
 public:
  Retention(const SamplingOptions& sampling, const FileNames& names)
      : most_bytes_(sampling.most_bytes),
        longest_age_ns_(sampling.longest_age_ns),
        push_url_(sampling.push_url),
        names_(names) {}

  // Deletes the oldest periods in the folder of `latest`, but not those whose recording `is_needed` or waits to be
  // pushed.
  void enforce(const FilePaths& latest, const std::function<bool(const std::string&)>& is_needed) const;

 private:
  const uint64_t most_bytes_;
  const uint64_t longest_age_ns_;
  const std::string push_url_;
  const FileNames& names_;
};

// Logs it, or warns.
void delete_old_file(const std::string& path);

}  // namespace hotseam::agent
