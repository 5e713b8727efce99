#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <utility>

namespace hotseam {

// Tells this user's files in a folder from those of others. A file server may give ours another owner, as NFS does when
// it squashes users. So where the owner is not the user, a file is made for a moment to see whose it becomes.
class OwnFiles {
 public:
  explicit OwnFiles(std::string folder) : folder_(std::move(folder)) {}

  bool has(const struct stat& file);

 private:
  std::string folder_;
  std::optional<struct stat> new_file_;
};

// False for a link.
bool is_own_folder(const std::string& path);

}  // namespace hotseam
