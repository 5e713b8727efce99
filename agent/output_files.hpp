#pragma once

#include <sys/types.h>

#include "base/file.hpp"
#include "base/options.hpp"

namespace hotseam::agent {

// The recording, open for appending, and the place of the output that is made from it.
class OutputFiles {
 public:
  // The name of the output that the options ask for, if it can be written. Nothing is changed.
  static Result<std::string> output_path_for(const Options& options);
  // Fails unless both can be written.
  static Result<OutputFiles> open(const Options& options);

  const std::string& output_path() const { return output_path_; }
  const std::string& recording_path() const { return recording_path_; }

  Status append(std::string_view chunk);
  void close();
  // Renames the closed recording to lie beside that output, where it can. Gives its path.
  std::string move_beside(const std::string& output_path) const;

 private:
  bool descriptor_is_ours() const;

  std::string output_path_;
  std::string recording_path_;
  UniqueFd fd_;
  dev_t device_ = 0;
  ino_t inode_ = 0;
};

}  // namespace hotseam::agent
