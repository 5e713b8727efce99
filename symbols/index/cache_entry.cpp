#include "symbols/index/cache_entry.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <tuple>
#include <vector>

#include "base/own_files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace hotseam::symbols {
namespace {

// Raise the number when a format changes, or when the same DWARF would give other answers.
constexpr std::string_view kCacheFormat = "hotseam " HOTSEAM_VERSION " cache 2";
constexpr std::array<std::string_view, 4> kEndings{".hsindex", ".hspoints", ".hssections", ".hsdwarf"};
constexpr std::string_view kUnfinished = ".part-";
constexpr time_t kHour = 3600;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string folder_from_environment() {
  if (std::string own = variable("HOTSEAM_CACHE"); !own.empty()) return own;
  if (const std::string shared = variable("XDG_CACHE_HOME"); shared.starts_with('/')) return shared + "/hotseam";
  // Service accounts have home folders such as /nonexistent, which must not be created.
  const std::string home = variable("HOME");
  return home.starts_with('/') && access(home.c_str(), F_OK) == 0 ? home + "/.cache/hotseam" : "";
}

bool is_trusted(const struct stat& status, const std::string& folder) {
  return S_ISREG(status.st_mode) && (status.st_uid == 0 || OwnFiles(folder).has(status)) &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

// The folder may be one that holds other things too.
bool is_entry_name(std::string_view name) {
  name = name.substr(0, name.find(kUnfinished));
  const size_t digits = name.find_first_not_of("0123456789abcdef");
  return digits != 0 && digits != std::string_view::npos &&
         std::find(kEndings.begin(), kEndings.end(), name.substr(digits)) != kEndings.end();
}

void make_folders(const std::string& path) {
  if (mkdir(path.c_str(), S_IRWXU) == 0 || errno != ENOENT || folder_of(path) == path) return;
  make_folders(folder_of(path));
  mkdir(path.c_str(), S_IRWXU);
}

}  // namespace

CacheSettings CacheSettings::from_environment() {
  CacheSettings settings{folder_from_environment()};
  const std::string megabytes = variable("HOTSEAM_CACHE_MB");
  if (megabytes.empty()) return settings;
  if (const auto number = parse_number(megabytes, 0, uint64_t{1} << 30)) {
    settings.most_bytes = *number << 20;
  } else {
    settings.problem = "HOTSEAM_CACHE_MB is " + quote(megabytes) +
                       ", which is not a number of megabytes, so the limit " + "of the symbol cache stays " +
                       std::to_string(settings.most_bytes >> 20);
  }
  if (settings.most_bytes == 0) settings.folder.clear();
  return settings;
}

Status CacheSettings::prepare_folder() const {
  if (folder.empty()) {
    return Error{"there is no cache folder; set HOTSEAM_CACHE to one, and HOTSEAM_CACHE_MB to more than 0"};
  }
  make_folders(folder);
  if (access((folder + "/.").c_str(), W_OK | X_OK) == 0) return kOk;
  return Error{system_error("cannot write to " + quote(folder)).message + "; set HOTSEAM_CACHE to another folder"};
}

std::string stamp_of(const ElfFile* file) {
  // A small file can be written twice within one tick of the file system's clock.
  constexpr size_t kLargestSummed = size_t{1} << 20;
  if (file == nullptr) return " none";
  const std::string size = " " + std::to_string(file->bytes().size()) + ":";
  struct stat status {};
  if (file->bytes().size() <= kLargestSummed || fstat(file->fd(), &status) != 0) {
    return size + hex(fast_crc32(file->bytes()));
  }
  return size + std::to_string(status.st_mtim.tv_sec) + "." + std::to_string(status.st_mtim.tv_nsec);
}

CacheEntry::CacheEntry(CacheSettings settings, std::string_view build_id, Kind kind, std::string_view stamp)
    : settings_(std::move(settings)) {
  if (settings_.folder.empty() || build_id.empty()) return;
  const std::string name = hex_of_bytes(build_id).append(kEndings[static_cast<size_t>(kind)]);
  path_ = settings_.folder + "/" + name;
  stamp_.append(kCacheFormat).append(" ").append(name).append(stamp);
}

std::optional<CacheEntry::Contents> CacheEntry::load() const {
  if (path_.empty()) return std::nullopt;
  const UniqueFd fd(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY));
  struct stat status {};
  if (!fd || fstat(fd.get(), &status) != 0 || !is_trusted(status, settings_.folder)) return std::nullopt;
  auto mapping = Mapping::of_file(fd.get());
  if (!mapping) return std::nullopt;
  auto bytes = CheckedBytes::of_file(mapping->bytes(), stamp_);
  if (!bytes) return std::nullopt;
  // The time of the last use, for evict_for. Many file systems keep no access times.
  if (status.st_mtime < std::time(nullptr) - kHour) futimens(fd.get(), nullptr);
  return Contents{std::move(*mapping), std::move(*bytes)};
}

Status CacheEntry::prepare() const {
  if (!settings_.folder.empty() && path_.empty()) return Error{"it has no build-id; link it with -Wl,--build-id"};
  return settings_.prepare_folder();
}

Status CacheEntry::save(std::string_view data) const {
  if (Status prepared = prepare(); !prepared) return prepared;
  const std::string trailer = CheckedBytes::trailer_for(data, stamp_);
  const uint64_t size = data.size() + trailer.size();
  const std::string needs = quote(path_) + " needs " + std::to_string((size >> 20) + 1) + " MB; raise ";
  if (size > settings_.most_bytes) return Error{needs + "HOTSEAM_CACHE_MB"};
  // A write past this limit would end the process.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) return Error{needs + "ulimit -f"};
  evict_for(size);

  // No fsync is needed: the checksums reveal a file that a power cut has damaged.
  std::string unfinished = path_ + std::string(kUnfinished) + "XXXXXX";
  const UniqueFd fd(mkostemp(unfinished.data(), O_CLOEXEC));
  if (fd && write_all(fd.get(), data) && write_all(fd.get(), trailer) &&
      rename(unfinished.c_str(), path_.c_str()) == 0) {
    evict_for(size);  // others may have taken the same room meanwhile
    return kOk;
  }
  const Error error = system_error("cannot write " + quote(path_));
  if (fd) unlink(unfinished.c_str());
  return error;
}

void CacheEntry::remove() const {
  if (!path_.empty()) unlink(path_.c_str());
}

void CacheEntry::evict_for(uint64_t size) const {
  // Inflated data is evicted before any index, because it is larger and saves less time.
  std::vector<std::tuple<bool, time_t, long, uint64_t, std::string>> others;
  uint64_t total = size;
  OwnFiles own(settings_.folder);
  std::error_code error;
  for (std::filesystem::directory_iterator at(settings_.folder, error), end; !error && at != end; at.increment(error)) {
    const std::string name = at->path().filename();
    struct stat status {};
    if (!is_entry_name(name) || name == base_name(path_) || lstat(at->path().c_str(), &status) != 0 ||
        !own.has(status)) {
      continue;
    }
    if (name.find(kUnfinished) == std::string::npos) {
      total += status.st_size;
      others.emplace_back(name.ends_with(kEndings[0]), status.st_mtime, status.st_mtim.tv_nsec, status.st_size,
                          at->path());
    } else if (status.st_mtime < std::time(nullptr) - kHour) {
      unlink(at->path().c_str());  // its writer was killed
    }
  }
  std::sort(others.begin(), others.end());
  for (const auto& [is_index, seconds, nanoseconds, bytes, path] : others) {
    if (total <= settings_.most_bytes) break;
    unlink(path.c_str());
    total -= bytes;
  }
}

}  // namespace hotseam::symbols
