#include "output/source/jdk_sources.hpp"

#include <sys/stat.h>

#include <vector>

#include "base/file.hpp"
#include "base/text.hpp"

namespace hotseam::output::source {
namespace {

bool has_type(const std::string& path, mode_t type, int (*ask)(const char*, struct stat*) = stat) {
  struct stat status {};
  return ask(path.c_str(), &status) == 0 && (status.st_mode & S_IFMT) == type;
}

// JDK 8's java.home is the jre/ inside it.
std::string jdk_folder(std::string_view java_home) {
  return base_name(java_home) == "jre" ? folder_of(java_home) : std::string(java_home);
}

}  // namespace

Result<std::string> find_jdk_sources(std::string_view java_home) {
  const std::string otherwise = "give --source the path of that version's src.zip";
  if (java_home.empty()) return Error{"the recording does not say where its JDK is; in place of 'jdk', " + otherwise};
  const std::string folder = jdk_folder(java_home);
  if (!has_type(folder, S_IFDIR)) {
    return Error{"the recorded JDK " + quote(folder) + " is not on this machine; in place of 'jdk', " + otherwise};
  }
  const std::vector<std::string> paths{folder + "/lib/src.zip", folder + "/src.zip"};
  for (const std::string& path : paths) {
    if (has_type(path, S_IFREG)) return path;
  }
  const std::string version = jdk_version(java_home);
  const std::string major = version.starts_with("1.8") ? "8" : printable(version.substr(0, version.find('.')));
  for (const std::string& path : paths) {
    if (has_type(path, S_IFLNK, lstat)) {
      return Error{quote(path) + " is a broken link; install the JDK's source package" +
                   (major.empty() ? "" : " (on Debian and Ubuntu, openjdk-" + major + "-source)")};
    }
  }
  return Error{quote(folder) + " has no src.zip; install the JDK's source package, or " + otherwise};
}

std::string jdk_version(std::string_view java_home) {
  constexpr std::string_view kKey = "JAVA_VERSION=\"";
  const std::string path = jdk_folder(java_home) + "/release";
  const Result<std::string> release = has_type(path, S_IFREG) ? read_file(path, size_t{1} << 20) : Error{};
  if (!release) return "";
  for (const std::string_view line : split(*release, '\n')) {
    if (line.starts_with(kKey)) return std::string(split(line, '"')[1]);
  }
  return "";
}

bool is_of_version(std::string_view jvm, std::string_view version) {
  // The JVM of 1.8.0_392 calls itself 25.392-b08.
  constexpr std::string_view kJdk8 = "1.8.0_";
  const std::string wanted =
      version.starts_with(kJdk8) ? "25." + std::string(version.substr(kJdk8.size())) : std::string(version);
  for (const std::string_view word : split(jvm, ' ')) {
    if (word.substr(0, word.find_first_of("+-")) == wanted.substr(0, wanted.find('-'))) return true;
  }
  return false;
}

}  // namespace hotseam::output::source
