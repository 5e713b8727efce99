// The source files in the places that the user named. Only what is listed here is ever read, and a recording has no
// say in the list.
#pragma once

#include <cstdint>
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
    ZipEntry zipped;
  };

  explicit Catalog(const Limits& limits) : limits_(limits) {}

  // A folder, an archive or one source file.
  Status add(const std::string& place);

  // Those with this name, in any folder.
  std::vector<const Entry*> named(const std::string& name) const;

  // An error's text follows the file's name.
  Result<std::string> read(const Entry& entry) const;

  // An archive counts as a folder.
  std::string full_path(const Entry& entry) const { return containers_[entry.container].path + "/" + entry.path; }
  // In an archive that was not named but found in a folder.
  bool is_second_hand(const Entry& entry) const { return containers_[entry.container].is_found; }

  // One sentence for each thing that was passed over.
  const std::vector<std::string>& omissions() const { return omissions_; }

 private:
  struct Container {
    std::string path;
    symbols::Mapping archive;  // empty for a folder
    bool is_found = false;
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
