// The files of the cache folder: which are trusted, how they are replaced, and when they are evicted.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "symbols/common/checked_bytes.hpp"
#include "symbols/common/mapping.hpp"
#include "symbols/elf/elf_file.hpp"

namespace hotseam::symbols {

struct CacheSettings {
  // From HOTSEAM_CACHE, XDG_CACHE_HOME or HOME, and HOTSEAM_CACHE_MB.
  static CacheSettings from_environment();
  // Makes the folder if need be, and tells whether it can be written to.
  Status prepare_folder() const;

  std::string folder;  // empty: no cache
  uint64_t most_bytes = uint64_t{1} << 30;
  std::string problem;  // what was wrong with the environment
};

// Changes when the file does. `file` may be null.
std::string stamp_of(const ElfFile* file);

// One file of the cache, whether it is there or not.
class CacheEntry {
 public:
  enum class Kind : uint8_t { kIndex, kAccessPoints, kSmallSections, kAllSections };
  struct Contents {
    Mapping mapping;
    CheckedBytes bytes;
  };

  // An entry that is always missing and cannot be saved.
  CacheEntry() = default;
  // A file that was saved with another `stamp` counts as missing.
  CacheEntry(CacheSettings settings, std::string_view build_id, Kind kind, std::string_view stamp);

  // Nothing if it is missing or stale, or if anyone but this user and root could have written it.
  std::optional<Contents> load() const;
  // Tells whether save() could work.
  Status prepare() const;
  // Replaces the file in one step, and makes room by removing those that were used longest ago.
  Status save(std::string_view data) const;
  void remove() const;

  const std::string& path() const { return path_; }

 private:
  void evict_for(uint64_t size) const;

  CacheSettings settings_;
  std::string path_;  // empty if there is no cache or no build-id
  std::string stamp_;
};

}  // namespace hotseam::symbols
