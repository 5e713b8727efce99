#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "symbols/dwarf/span_inflater.hpp"
#include "symbols/index/cache_entry.hpp"

namespace hotseam::symbols {

// Units, by their offsets in .debug_info.
struct UnitChoice {
  std::function<bool(uint64_t unit)> includes;
  uint64_t last = UINT64_MAX;  // none after this is included
};

// Takes single units out of a zlib .debug_info section. It remembers where the units that it has passed begin, and how
// to resume inflating near them, and both are kept in the cache.
class UnitStream {
 public:
  // Returns false to stop.
  using Visitor = std::function<bool(uint64_t unit, std::string bytes)>;

  // `file` must outlive it.
  UnitStream(const ElfFile& file, const StoredSection& section, CacheEntry entry);

  // In the order of the file. False if the section is damaged.
  bool read(const UnitChoice& choice, const Visitor& visit);
  // Does nothing if nothing is new.
  void save();

  uint64_t bytes_inflated() const { return inflater_->bytes_inflated(); }

 private:
  bool find_next_unit();

  CacheEntry entry_;
  uint64_t size_;
  std::vector<uint64_t> starts_;  // the last is that of the first unit whose length is not known, or the section's end
  std::optional<SpanInflater> inflater_;
  size_t saved_starts_ = 1;
};

}  // namespace hotseam::symbols
