// The JVM's files, reached as the JVM would: from its root folder and with its user's rights.
#pragma once

#include <sys/stat.h>

#include "cli/attach/process.hpp"

namespace hotseam::cli {

// Finds `path` as if `root` were "/", so that neither a link nor ".." leads out of it. With `distrusted`, a link fails
// with ELOOP unless it is ours or root's, and not that user's. Gives an O_PATH descriptor, or none with errno set.
UniqueFd resolve_in(const UniqueFd& root, std::string_view path, std::optional<uid_t> distrusted = std::nullopt);

// While this object lives, a root process has only that user's rights. It does nothing in any other process.
class ActingAs {
 public:
  explicit ActingAs(const Credentials& credentials);
  ActingAs(const ActingAs&) = delete;
  ActingAs& operator=(const ActingAs&) = delete;
  ~ActingAs();

 private:
  std::optional<Credentials> own_;
};

// A file that we made for the JVM. It is removed with this object, unless it is kept.
class PlacedFile {
 public:
  // `name` must be new in `folder`, which the JVM knows as `folder_path`. The file is its user's alone.
  static Result<PlacedFile> create(const Credentials& owner, UniqueFd folder, const std::string& folder_path,
                                   const std::string& name, std::string_view bytes);
  PlacedFile(PlacedFile&&) = default;
  ~PlacedFile();

  const std::string& path() const { return path_; }
  const UniqueFd& fd() const { return fd_; }
  void keep() { folder_ = {}; }
  // Unless that name is taken.
  void try_rename(const std::string& name);

 private:
  PlacedFile() = default;

  Credentials owner_;
  UniqueFd folder_;
  UniqueFd fd_;
  std::string path_;
};

class Target {
 public:
  // Fails unless the process is a HotSpot JVM, and we are its user or root.
  static Result<Target> open(Process process);

  const Process& process() const { return process_; }
  const Credentials& credentials() const { return status_.credentials; }
  const UniqueFd& root() const { return root_; }
  pid_t inner_pid() const { return status_.inner_pid; }
  const std::vector<MappedPath>& mapped_files() const { return mapped_files_; }
  const MappedPath& libjvm() const { return libjvm_; }
  // It has another user or other files than we have, so we take none of its paths for ours.
  bool is_foreign() const { return is_foreign_; }

  // These give no descriptor with errno set. The first is O_PATH; the second opens regular files only.
  UniqueFd find(std::string_view path) const;
  UniqueFd open_file(std::string_view path) const;

  Result<PlacedFile> place(const std::string& path, std::string_view bytes) const;
  // In /tmp, under a name that nobody can guess.
  Result<PlacedFile> place_exchange_file(std::string_view ending, std::string_view bytes) const;
  // Both are exchange files. With no `new_path` the file is removed.
  bool move_exchange_file(const std::string& path, const std::string& new_path = "") const;

  // For a child process: these take on the JVM's root folder and then its user, for good. The first gives false if we
  // are that user already and may not change root, as in a default container.
  Result<bool> enter_root() const;
  Status become_user() const;

 private:
  Target(Process process, ProcessStatus status) : process_(std::move(process)), status_(std::move(status)) {}

  Process process_;
  ProcessStatus status_;
  std::vector<MappedPath> mapped_files_;
  MappedPath libjvm_;
  UniqueFd root_;
  UniqueFd mounts_;  // keeps a container's files in place after its end
  bool shares_our_files_ = false;
  bool is_foreign_ = false;
};

// Zeros if there is no descriptor.
struct stat stat_of(const UniqueFd& fd);
std::string random_name();
std::string new_exchange_path(std::string_view ending);

}  // namespace hotseam::cli
