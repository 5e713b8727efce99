#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "base/file.hpp"

namespace hotseam::cli {

struct Credentials {
  uid_t user = 0;  // effective, as our user namespace sees it
  gid_t group = 0;
  std::vector<gid_t> groups;
};

struct ProcessStatus {
  std::string name;
  char state = 0;
  pid_t process = 0;    // differs from the id that was asked for if that is a thread's
  pid_t inner_pid = 0;  // in its own pid namespace
  Credentials credentials;
  std::optional<uint64_t> caught_signals;  // gVisor does not tell
};

// Of /proc/PID/status.
std::optional<ProcessStatus> parse_status(std::string_view text);

struct MappedPath {
  std::string path;
  bool is_code = false;
  bool is_deleted = false;

  bool operator==(const MappedPath&) const = default;
};

// Of /proc/PID/maps: each file once, in the order of their addresses.
std::vector<MappedPath> parse_maps(std::string_view text);

// One process, held by its folder in /proc, so that nothing here reaches another that gets its pid later.
class Process {
 public:
  static Result<Process> open(pid_t pid);

  pid_t pid() const { return pid_; }
  // "process 123"
  std::string label() const { return "process " + std::to_string(pid_); }
  std::string path_of(std::string_view entry) const;

  // As it is now. Null once the process has ended.
  std::optional<ProcessStatus> status() const;
  // With the paths that the process itself would use.
  Result<std::vector<MappedPath>> mapped_files() const;
  std::vector<std::string> thread_names() const;
  // Whether it sees the same files under the same names as we do.
  bool shares_our_files() const;

  Status send(int signal) const;

 private:
  Process(pid_t pid, UniqueFd folder) : pid_(pid), folder_(std::move(folder)) {}

  pid_t pid_;
  UniqueFd folder_;
};

bool is_same_inode(const std::string& one, const std::string& other);

}  // namespace hotseam::cli
