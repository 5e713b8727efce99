// The source files in the places that the user named. Only what is listed here is ever read, and a recording cannot
// add to the list.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/result.hpp"
#include "output/source/source_finder.hpp"
#include "output/source/zip.hpp"
#include "symbols/common/mapping.hpp"

namespace hotseam::output::source {

class Catalog {
 public:
  struct Entry {
    std::string path;  // within its folder or archive
    uint32_t container = 0;
    uint64_t zip_index = 0;
    uint64_t zip_size = 0;  // when unpacked
  };

  explicit Catalog(const Limits& limits) : limits_(limits) {}

  // A folder, an archive or one source file.
  Status add(const std::string& place);

  // The entries with this file name, in any folder.
  std::vector<const Entry*> named(const std::string& name) const;

  // An error completes the sentence "FILE ...".
  Result<std::string> read(const Entry& entry) const;

  // An archive counts as a folder.
  std::string full_path(const Entry& entry) const { return containers_[entry.container].path + "/" + entry.path; }
  bool is_in_found_archive(const Entry& entry) const { return containers_[entry.container].is_found; }

  // One sentence for each folder, link or archive that was skipped.
  const std::vector<std::string>& omissions() const { return omissions_; }

 private:
  struct Container {
    std::string path;
    symbols::Mapping bytes;
    std::optional<ZipArchive> archive;  // reads `bytes`; nothing for a folder
    bool is_found = false;              // in a folder, and not named by the user
  };

  Status add_folder(const std::string& root);
  Status add_archive(const std::string& path, bool is_found);
  void add_entry(Entry entry);

  Limits limits_;
  size_t names_seen_ = 0;
  std::vector<Container> containers_;
  std::unordered_multimap<std::string, Entry> entries_;  // by name
  std::vector<std::string> omissions_;
};

}  // namespace hotseam::output::source
