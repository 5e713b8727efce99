#include "base/temporary_folder.hpp"

#include <unistd.h>

#include <cstdlib>
#include <mutex>

#include "base/file.hpp"
#include "base/own_files.hpp"
#include "base/text.hpp"

namespace hotseam {
namespace {

struct TemporaryPlace {
  std::mutex mutex;
  std::string parent = "/tmp";
  std::string folder;
};

// Never destroyed: the last files are written while the process exits.
TemporaryPlace& temporary_place() {
  static auto* place = new TemporaryPlace;
  return *place;
}

// Once ours has been removed, anybody may put something under its name.
bool is_private_folder(const std::string& path) {
  struct stat status {};
  return is_own_folder(path) && lstat(path.c_str(), &status) == 0 && (status.st_mode & 077) == 0;
}

}  // namespace

void note_temporary_parent(const std::string& folder) {
  const char* given = std::getenv("TMPDIR");
  TemporaryPlace& place = temporary_place();
  const std::lock_guard lock(place.mutex);
  place.parent = given != nullptr && *given != '\0' ? through_links(absolute_path(given, folder)) : "/tmp";
}

Result<std::string> temporary_folder() {
  TemporaryPlace& place = temporary_place();
  const std::lock_guard lock(place.mutex);
  if (is_private_folder(place.folder)) return place.folder;
  for (const std::string& parent : {place.parent, std::string("/tmp")}) {
    std::string path = parent + (parent.ends_with('/') ? "" : "/") + "hotseam-" + std::to_string(getpid()) + "-XXXXXX";
    if (mkdtemp(path.data()) != nullptr) return place.folder = path;
  }
  return system_error("cannot write in the temporary folder " + quote(place.parent) + " either");
}

bool is_in_temporary_folder(const std::string& path) {
  TemporaryPlace& place = temporary_place();
  const std::lock_guard lock(place.mutex);
  return folder_of(path) == place.folder;
}

void remove_temporary_folder() {
  TemporaryPlace& place = temporary_place();
  const std::lock_guard lock(place.mutex);
  if (is_private_folder(place.folder)) rmdir(place.folder.c_str());
}

}  // namespace hotseam
