#pragma once

#include "base/file.hpp"
#include "base/xlog/config.hpp"

namespace hotseam::xlog {

enum class Role : uint8_t {
  command,    // writes at once, on the thread that logs
  agent,      // never waits: each output has a queue and a thread
  converter,  // a command that adds to the agent's files, and never empties or rotates them
};

// Where an output's bytes go: a standard stream, a pipe, or a file that rotates as HotSpot's do.
class LogFile {
 public:
  static Result<LogFile> open(const OutputSpec& spec, Role role);

  bool write(std::string_view text);
  // Whether the next file starts once this much more is written.
  bool would_rotate(size_t more) const {
    return rotation_.file_count != 0 && rotation_.file_size != 0 && size_ + more >= rotation_.file_size;
  }

  // Absolute; empty unless it is an ordinary file.
  const std::string& path() const { return path_; }

 private:
  std::string archive_path(uint64_t number) const;
  uint64_t free_or_oldest_archive() const;
  bool archive();

  int stream_ = -1;
  UniqueFd file_;
  std::string path_;
  Rotation rotation_{0, 0};
  uint64_t size_ = 0;
  uint64_t next_archive_ = 0;
};

}  // namespace hotseam::xlog
