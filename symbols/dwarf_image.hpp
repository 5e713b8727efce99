#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <string_view>

#include "base/result.hpp"
#include "symbols/elf_file.hpp"
#include "symbols/mapping.hpp"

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
class DwarfImage {
 public:
  // `file` must outlive the image.
  static Result<DwarfImage> load(const ElfFile& file);

  const ElfFile& file() const { return *file_; }
  std::string_view aranges() const { return aranges_; }
  DwarfHandle open() const;

 private:
  const ElfFile* file_ = nullptr;
  Mapping unpacked_;  // empty if the file serves as it is
  std::string_view aranges_;
};

}  // namespace hotseam::symbols
