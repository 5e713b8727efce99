#include "base/own_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "base/file.hpp"
#include "base/standard_streams.hpp"

namespace hotseam {
namespace {

// The user, if no file can be made.
uid_t owner_of_new_file(const std::string& folder) {
  const ClosedStreamGuard guard;
  std::string path = folder + "/.hotseam-XXXXXX";
  const UniqueFd fd(mkostemp(path.data(), O_CLOEXEC));
  if (!fd) return geteuid();
  struct stat status {};
  const uid_t owner = fstat(fd.get(), &status) == 0 ? status.st_uid : geteuid();
  unlink(path.c_str());
  return owner;
}

}  // namespace

bool OwnFiles::has(const struct stat& file) {
  if (file.st_uid == geteuid()) return true;
  if (!owner_of_new_) owner_of_new_ = owner_of_new_file(folder_);
  return file.st_uid == *owner_of_new_;
}

bool is_own_folder(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && OwnFiles(path).has(status);
}

}  // namespace hotseam
