#pragma once

#include <sys/stat.h>

#include "agent/loop/file_names.hpp"
#include "base/file.hpp"

namespace hotseam::agent {

// The recording, open for appending, and the place of the output that is made from it.
class OutputFiles {
 public:
  // The name of the output that the options ask for, if it can be written. Nothing is changed.
  static Result<std::string> output_path_for(const Options& options);
  // Fails unless both can be written.
  static Result<OutputFiles> open(const Options& options);
  // Empties the recording, unless another process is writing it. See `status`.
  static OutputFiles open_at(FilePaths paths);
  static OutputFiles failed(FilePaths paths, Error error);

  const FilePaths& paths() const { return paths_; }
  const std::string& output_path() const { return paths_.output; }
  const std::string& recording_path() const { return paths_.recording; }
  // The first failure. Later chunks build on earlier ones, so nothing is written after it.
  const Status& status() const { return status_; }
  bool is_taken() const { return is_taken_; }
  // Whether there is a recording to convert.
  bool has_content() const { return has_content_; }

  Status append(std::string_view chunk);
  void close();
  // Renames the closed recording to lie beside that output, where it can. Gives its path.
  std::string move_beside(const std::string& output_path) const;

 private:
  bool is_ours(const struct stat& status) const;
  Status write(std::string_view chunk);

  FilePaths paths_;
  Status status_ = kOk;
  bool is_taken_ = false;
  bool has_content_ = false;
  bool had_a_link_ = false;  // some file systems count none
  UniqueFd fd_;
  dev_t device_ = 0;
  ino_t inode_ = 0;
};

}  // namespace hotseam::agent
