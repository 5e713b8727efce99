#pragma once

#include <memory>
#include <mutex>

#include "base/held_file.hpp"
#include "log/config.hpp"

namespace hotseam::xlog {

enum class Role : uint8_t {
  command,         // writes at once, on the thread that logs
  agent,           // never waits: each output has a queue and a thread
  launched_agent,  // the same, but a file that cannot be written goes to the temporary folder
  converter,       // a command that adds to the agent's files, and never empties or rotates them
};

constexpr bool is_agent(Role role) {
  return role == Role::agent || role == Role::launched_agent;
}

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
  std::string path() const;
  // If the agent's file has been deleted, its lines go to a new one in the temporary folder.
  void keep_reachable();

 private:
  static Result<LogFile> open_at(const std::string& path, const OutputSpec& spec, Role role);
  std::string archive_path(uint64_t number) const;
  uint64_t free_or_oldest_archive() const;
  bool archive();

  int stream_ = -1;
  std::optional<FileId> stream_id_;  // what a descriptor that was named led to at the start
  bool is_agents_ = false;
  HeldFile file_;
  std::unique_ptr<std::mutex> path_mutex_ = std::make_unique<std::mutex>();  // for readers but the one who writes
  std::string path_;
  Rotation rotation_{0, 0};
  uint64_t size_ = 0;
  uint64_t next_archive_ = 0;
};

}  // namespace hotseam::xlog
