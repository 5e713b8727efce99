#include "agent/files/shared_names.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "agent/files/file_names.hpp"
#include "base/file_lock.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace hotseam::agent {
namespace {

bool names_the_agent(const char* variable) {
  const char* value = std::getenv(variable);
  Dl_info library{};
  return value != nullptr && dladdr(reinterpret_cast<void*>(&names_the_agent), &library) != 0 &&
         std::string_view(value).find(base_name(library.dli_fname)) != std::string_view::npos;
}

bool is_file_taken(const std::string& path, uint64_t started_unix_ns) {
  struct stat status {};
  if (is_device(path) || path.starts_with("/proc/")) return false;
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return false;
  if (status.st_mtim.tv_sec * kSecond + status.st_mtim.tv_nsec >= started_unix_ns) return true;
  const UniqueFd file = open_to_lock(path);
  return file && !try_to_lock(file.get());
}

struct SharedName {
  std::string* pattern;
  bool has_recording;  // it names a profile, not a log
};

bool is_name_taken(const SharedName& name, const std::string& folder, uint64_t started_unix_ns) {
  const std::string pattern = absolute_pattern(*name.pattern, folder);
  const uint64_t numbers = std::max<uint64_t>(parts_of(pattern).most_numbers, 1);
  for (uint64_t number = 0; number < numbers; ++number) {
    const Result<std::string> path = expand_name(pattern, number, time(nullptr));
    if (path && (is_file_taken(*path, started_unix_ns) ||
                 (name.has_recording && is_file_taken(recording_path_for(*path), started_unix_ns)))) {
      return true;
    }
  }
  return false;
}

std::vector<UniqueFd> lock_folders(const std::vector<SharedName>& names, const std::string& launch_folder) {
  std::set<std::string> folders;
  for (const SharedName& name : names) {
    const Result<std::string> path = expand_name(absolute_pattern(*name.pattern, launch_folder), 0, time(nullptr));
    if (path) folders.insert(through_links(folder_of(*path)));
  }
  std::vector<UniqueFd> locks;
  // The wait is bounded, since another program may hold a lock on the folder for good.
  int left_ms = 1000;
  for (const std::string& folder : folders) {
    const int fd = locks.emplace_back(open_file(folder, O_RDONLY | O_DIRECTORY)).get();
    while (!try_to_lock(fd) && --left_ms > 0) usleep(1000);
  }
  return locks;
}

}  // namespace

std::vector<UniqueFd> choose_free_names(Options& options, uint64_t started_unix_ns) {
  if (std::ranges::none_of(kJvmOptionsVariables, names_the_agent)) return {};
  std::string file = options.file.empty() ? default_file(options.format) : options.file;
  const std::string asked_file = file;
  std::vector<SharedName> names;
  // A loop finds free names by itself, unless the user has numbered them.
  const PatternParts parts = parts_of(file);
  const bool finds_names = is_loop(options) && (!parts.has_number || parts.has_time);
  if (!finds_names && !is_device(file_pattern(options))) names.push_back({&file, true});
  for (xlog::OutputSpec& log : options.xlog.outputs) {
    if (log.kind == xlog::OutputSpec::Kind::file) names.push_back({&log.file, false});
  }

  std::vector<UniqueFd> locks = lock_folders(names, options.folder);
  for (const SharedName& name : names) {
    const std::string asked = *name.pattern;
    for (uint32_t attempt = 0; is_name_taken(name, options.folder, started_unix_ns); ++attempt) {
      *name.pattern = with_suffix(asked, pid_suffix(attempt));
    }
    if (*name.pattern == asked) continue;
    options.notes.push_back("other JVMs have the same options, so this one writes " + quote(*name.pattern) + ", not " +
                            quote(asked) + ", which exists");
  }
  if (file != asked_file) options.file = file;
  return locks;
}

}  // namespace hotseam::agent
