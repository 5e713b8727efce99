#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "symbols/index/cache_entry.hpp"
#include "symbols/index/index_file.hpp"

namespace hotseam::symbols {

// The kind of complete index that `hotseam index` has stored for a binary. A complete index is found by the build-id
// alone, so the files that it was made from are not needed.
enum class Whole : uint8_t { kNo, kNames, kDwarf };

Whole whole_index_of(const CacheSettings& cache, std::string_view build_id);

// What has been decoded of one binary: by earlier runs, in the cache, and by this one. A stored index that turns out to
// be damaged is removed, and from then on reads as missing. For one thread at a time.
class SymbolIndex {
 public:
  // The unit number under which the names from the symbol tables are stored.
  static constexpr uint64_t kSymbols = UINT64_MAX;

  // `files_stamp` identifies the files that were found. If they have DWARF, a whole index of names alone is not used.
  SymbolIndex(CacheSettings cache, std::string_view build_id, std::string_view files_stamp, bool files_have_dwarf);
  SymbolIndex(const SymbolIndex&) = delete;
  SymbolIndex& operator=(const SymbolIndex&) = delete;

  // These give nothing if it is not known yet.
  std::optional<Answer> find(uint64_t address);
  std::optional<Answer> find_in(uint64_t unit, uint64_t address);
  bool has_table(uint64_t unit);
  const UnitMap& map();

  void set_map(UnitMap map);
  void add(uint64_t unit, UnitTable table);

  // Checks every page of the stored index.
  void verify();
  bool has_unsaved() const { return has_unsaved_; }
  // Merges what is new with what the cache has by now.
  Status save(Whole whole = Whole::kNo);
  // Discards the index, in the cache too.
  void discard();

  const CacheEntry& entry() const { return entry_; }
  Whole whole() const { return stored_ ? whole_ : Whole::kNo; }

 private:
  void load();
  bool check_stored();

  CacheSettings cache_;
  std::string build_id_;
  bool files_have_dwarf_;
  CacheEntry entry_;
  Whole whole_ = Whole::kNo;
  std::optional<CacheEntry::Contents> contents_;
  std::optional<IndexFile> stored_;  // reads contents_
  UnitMap map_;                      // empty until it is set or needed whole
  UnitTables tables_;
  bool has_unsaved_ = false;
};

}  // namespace hotseam::symbols
