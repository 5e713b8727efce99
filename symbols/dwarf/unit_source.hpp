#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "symbols/dwarf/dwarf_image.hpp"
#include "symbols/dwarf/unit_stream.hpp"
#include "symbols/index/cache_entry.hpp"

namespace hotseam::symbols {

// Opens a file's units with libdw, on several threads, inflating as little as it can. Where it can, it streams
// .debug_info and libdw sees one unit at a time; else the whole section is in memory.
class UnitSource {
 public:
  struct Request {
    UnitChoice choice;
    // Runs once, before any visit, while the section is being inflated.
    std::function<void()> prepare;
    // Runs on any thread, once for each chosen unit that libdw can open. The entry is valid during the call.
    std::function<void(uint64_t unit, Dwarf_Die die)> visit;
  };

  // `supplement` may be null. The files must outlive it.
  UnitSource(const ElfFile& file, const ElfFile* supplement, CacheSettings cache);

  // An error if a section is damaged: then nothing that was visited can be trusted. Else whether all chosen units
  // could be opened.
  Result<bool> visit_units(const Request& request);

  // Why the supplement is of no use; known by the time of the first visit.
  const std::string& problem() const { return problem_; }
  uint64_t info_size() const { return info_size_; }
  uint64_t info_bytes_inflated() const { return whole_bytes_inflated_ + (stream_ ? stream_->bytes_inflated() : 0); }

  void save_nothing() { may_save_ = false; }
  // Also removes the inflated data that the cache has.
  void keep_nothing_cached();

 private:
  struct Outcome {
    bool all_opened = true;
    bool needs_whole = false;
    std::set<uint64_t> visited;
  };

  CacheEntry entry_for(const ElfFile& file, CacheEntry::Kind kind) const;
  Result<DwarfImage> image_of(const ElfFile& file, CacheEntry::Kind kind);
  Status load_whole();
  Status visit_streamed(const Request& request, Outcome& outcome);
  void visit_whole(const Request& request, Outcome& outcome);

  const ElfFile& file_;
  const ElfFile* supplement_file_;
  CacheSettings cache_;
  bool may_save_ = true;
  uint64_t info_size_ = 0;
  uint64_t whole_bytes_inflated_ = 0;
  std::optional<UnitStream> stream_;
  std::optional<DwarfImage> without_info_;
  std::optional<DwarfImage> whole_;
  std::optional<DwarfImage> supplement_;
  std::string problem_;
};

}  // namespace hotseam::symbols
