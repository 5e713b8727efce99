#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <string_view>

#include "base/result.hpp"
#include "symbols/common/mapping.hpp"
#include "symbols/elf/elf_file.hpp"
#include "symbols/index/cache_entry.hpp"

namespace hotseam::symbols {

// A libdw handle. It belongs to one thread at a time: threads that share one lose look-ups silently.
class DwarfHandle {
 public:
  // Takes `elf` over.
  explicit DwarfHandle(Elf* elf = nullptr);

  Dwarf* get() const { return dwarf_.get(); }  // null if libdw refused the file

 private:
  std::unique_ptr<Elf, decltype(&elf_end)> elf_;
  std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf_;
};

// The DWARF sections that look-ups need, unpacked, in the form of an ELF file for libdw. Left to itself, libdw would
// inflate every section, slowly, and again for each handle. All threads share the image.
class DwarfImage {  // NOLINT(clang-analyzer-core.uninitialized.Assign): it misreads a move out of a Result
 public:
  // `file` must outlive the image. One without .debug_info serves for open_with().
  static Result<DwarfImage> load(const ElfFile& file, bool with_info);
  // From an entry to which bytes() were saved. Nothing if it is missing or damaged.
  static std::optional<DwarfImage> from_cache(const ElfFile& file, const CacheEntry& entry);

  bool was_inflated() const { return was_inflated_; }
  // Gives back the pages of an image from the cache, which are read again when they are needed.
  void release() const {
    if (is_from_cache_) memory_.release(bytes_);
  }
  std::string_view bytes() const { return bytes_; }
  std::string_view abbreviations() const { return abbreviations_; }

  DwarfHandle open() const;
  // For a handle whose .debug_info is `info`, which must outlive it.
  DwarfHandle open_with(const std::string& info) const;

 private:
  void hold(Mapping memory, std::string_view bytes);
  Elf* open_elf() const;

  const ElfFile* file_ = nullptr;
  Mapping memory_;
  std::string_view bytes_;  // empty if libdw can use the file as it is
  std::string_view abbreviations_;
  size_t info_index_ = 0;
  bool was_inflated_ = false;
  bool is_from_cache_ = false;
};

// "the section NAME of FILE", then `why` and the remedy.
Error unusable_section(const ElfFile& file, std::string_view name, const Error& why);

}  // namespace hotseam::symbols
