#include "base/own_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "base/file.hpp"
#include "base/standard_streams.hpp"

namespace hotseam {
namespace {

// All zeros if no file can be made.
struct stat status_of_new_file(const std::string& folder) {
  const ClosedStreamGuard guard;
  std::string path = folder + "/.hotseam-XXXXXX";
  const UniqueFd fd(mkostemp(path.data(), O_CLOEXEC));
  struct stat status {};
  if (!fd) return status;
  fstat(fd.get(), &status);
  unlink(path.c_str());
  return status;
}

}  // namespace

bool OwnFiles::has(const struct stat& file) {
  if (file.st_uid == geteuid()) return true;
  if (!new_file_) new_file_ = status_of_new_file(folder_);
  // The folder's name may lead to another file system by now.
  return new_file_->st_dev == file.st_dev && new_file_->st_uid == file.st_uid;
}

bool is_own_folder(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && OwnFiles(path).has(status);
}

}  // namespace hotseam
