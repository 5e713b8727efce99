#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.hpp"
#include "symbols/elf_file.hpp"

namespace hotseam::symbols {

// A section's contents as the file holds them.
struct StoredSection {
  enum class Encoding { kPlain, kZlib, kZstd };

  static Result<StoredSection> of(const Section& section);

  // Writes `size` bytes, and has `file` release the payload as it is read.
  Status unpack(const ElfFile& file, char* out) const;

  Encoding encoding = Encoding::kPlain;
  std::string_view payload;
  uint64_t size = 0;  // when unpacked
};

}  // namespace hotseam::symbols
