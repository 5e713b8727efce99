#include "output/source/catalog.hpp"

#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <memory>
#include <tuple>

#include "base/file.hpp"
#include "base/text.hpp"

namespace hotseam::output::source {
namespace {

// A checkout also holds keys and passwords, which a recording must not be able to ask for.
bool is_source(std::string_view path) {
  constexpr auto kEndings = std::to_array<std::string_view>(
      {"java", "kt",  "kts", "scala", "sc",  "groovy", "gvy", "gy",  "gsh", "clj", "cljc", "rb",
       "rake", "py",  "js",  "mjs",   "c",   "cc",     "cpp", "cxx", "c++", "C",   "h",    "hh",
       "hpp",  "hxx", "h++", "inl",   "ipp", "tcc",    "inc", "def", "ad",  "S",   "s",    "asm",
       "rs",   "go",  "zig", "f",     "f90", "F",      "F90", "cu",  "y",   "l"});
  const std::string_view name = base_name(path);
  const size_t dot = name.rfind('.');
  // The standard library's headers have no ending.
  if (dot == std::string_view::npos) return !name.empty() && path.find("/include/c++/") != std::string_view::npos;
  return std::find(kEndings.begin(), kEndings.end(), name.substr(dot + 1)) != kEndings.end();
}

bool is_source_archive(std::string_view name) {
  return name.ends_with("-sources.jar") || name.ends_with("-src.jar") || name.ends_with("-sources.zip") ||
         name.ends_with("-src.zip") || name == "src.zip";
}

// DT_DIR, DT_REG, DT_LNK or another. Some file systems do not tell it with the name.
int type_of(const dirent& entry, const std::string& path) {
  struct stat status {};
  return entry.d_type == DT_UNKNOWN && lstat(path.c_str(), &status) == 0 ? IFTODT(status.st_mode) : entry.d_type;
}

Error missing_place(const std::string& place) {
  const std::string cause = system_error("cannot read the sources in " + quote(place)).message;
  if (place.find("/~") != std::string::npos) return Error{cause + "; write $HOME for ~"};
  if (place.find_first_of(":;") != std::string::npos)
    return Error{cause + "; repeat --source for each folder or archive"};
  return Error{cause + "; give --source a folder, a jar, a zip or 'jdk'"};
}

}  // namespace

Status Catalog::add(const std::string& place) {
  struct stat status {};
  if (stat(place.c_str(), &status) != 0) return missing_place(place);
  const std::string path = through_links(place);
  const size_t before = entries_.size();
  const size_t omitted_before = omissions_.size();
  if (S_ISDIR(status.st_mode)) {
    if (Status added = add_folder(path); !added) return added;
  } else if (is_source(path)) {
    containers_.push_back({folder_of(path)});
    add_entry({std::string(base_name(path)), static_cast<uint32_t>(containers_.size() - 1)});
  } else if (const Status added = add_archive(path, false); !added) {
    return Error{added.error().message + "; give --source a folder, or a whole jar or zip"};
  }
  if (names_seen_ > limits_.names) {
    return Error{quote(place) + " takes the sources over the limit of " + std::to_string(limits_.names) +
                 " files and folders; give --source a folder further down"};
  }
  if (entries_.size() != before) return kOk;
  const std::string remedy = omissions_.size() != omitted_before ? omissions_.back()
                             : S_ISDIR(status.st_mode)           ? "give --source the folder that has them"
                                                                 : "give --source the matching -sources.jar";
  return Error{quote(place) + " holds no source files; " + remedy};
}

// Links to folders are not followed, so there are no loops: what they lead to is listed anyway, or lies outside.
Status Catalog::add_folder(const std::string& root) {
  const auto container = static_cast<uint32_t>(containers_.size());
  containers_.push_back({root == "/" ? "" : root});
  const std::string prefix = containers_.back().path + "/";
  for (std::vector<std::string> pending{""}; !pending.empty() && names_seen_ <= limits_.names;) {
    const std::string folder = std::move(pending.back());
    pending.pop_back();
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir((prefix + folder).c_str()), closedir);
    if (!listing) {
      const Error error = system_error("cannot read the sources in " + quote(prefix + folder));
      if (folder.empty()) return Error{error.message + "; check its permissions"};
      omissions_.push_back(error.message);
      continue;
    }
    while (const dirent* entry = readdir(listing.get())) {
      if (entry->d_name[0] == '.') continue;
      if (++names_seen_ > limits_.names) break;
      const std::string path = folder + entry->d_name;
      const std::string full = prefix + path;
      const int type = type_of(*entry, full);
      if (type == DT_DIR) {
        pending.push_back(path + "/");
      } else if (type == DT_LNK && !(through_links(full) + "/").starts_with(prefix)) {
        omissions_.push_back("the link " + quote(full) +
                             " points outside the --source folder; give its target as another --source");
      } else if (is_source(full)) {
        add_entry({path, container});
      } else if (is_source_archive(entry->d_name)) {
        if (const Status added = add_archive(full, true); !added) omissions_.push_back(added.error().message);
      }
    }
  }
  return kOk;
}

Status Catalog::add_archive(const std::string& path, bool is_found) {
  const Result<UniqueFd> fd = symbols::open_regular_file(path);
  Result<symbols::Mapping> mapping = fd ? symbols::Mapping::of_file(fd->get()) : fd.error();
  if (!mapping) return Error{quote(path) + " cannot be read: " + mapping.error().message};
  Result<ZipArchive> archive = ZipArchive::open(mapping->bytes());
  if (!archive) return Error{quote(path) + " " + archive.error().message};
  const uint64_t count = archive->entry_count();
  names_seen_ += count;
  if (names_seen_ > limits_.names) return kOk;
  const auto container = static_cast<uint32_t>(containers_.size());
  for (uint64_t index = 0; index < count; ++index) {
    const ZipArchive::Entry zipped = archive->entry(index);
    std::string name(zipped.name);
    std::replace(name.begin(), name.end(), '\\', '/');  // as some Windows tools write it
    if (is_source(name)) add_entry({std::move(name), container, index, zipped.size});
  }
  containers_.push_back({path, std::move(*mapping), std::move(*archive), is_found});
  return kOk;
}

void Catalog::add_entry(Entry entry) {
  std::string name(base_name(entry.path));
  entries_.emplace(std::move(name), std::move(entry));
}

std::vector<const Catalog::Entry*> Catalog::named(const std::string& name) const {
  std::vector<const Entry*> found;
  for (auto [at, end] = entries_.equal_range(name); at != end; ++at) found.push_back(&at->second);
  std::sort(found.begin(), found.end(), [](const Entry* a, const Entry* b) {
    return std::tie(a->container, a->path) < std::tie(b->container, b->path);
  });
  return found;
}

Result<std::string> Catalog::read(const Entry& entry) const {
  const Error too_large{"is larger than the limit of " + std::to_string(limits_.file_bytes >> 20) + " MB"};
  if (const std::optional<ZipArchive>& archive = containers_[entry.container].archive) {
    return entry.zip_size > limits_.file_bytes ? too_large : archive->extract(entry.zip_index);
  }
  const std::string path = full_path(entry);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return system_error("cannot be read");
  if (!S_ISREG(status.st_mode)) return Error{"is not a regular file"};
  if (static_cast<size_t>(status.st_size) > limits_.file_bytes) return too_large;
  Result<std::string> bytes = read_file(path, limits_.file_bytes);
  return bytes ? std::move(bytes) : system_error("cannot be read");
}

}  // namespace hotseam::output::source
