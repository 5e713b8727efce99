#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "base/result.hpp"
#include "symbols/elf/elf_file.hpp"

namespace hotseam::symbols {

// The most that so many compressed bytes may unpack to. Real sections shrink to a tenth at best, and a small file that
// claims far more would only exhaust the memory.
constexpr uint64_t most_unpacked_bytes(uint64_t packed) {
  return std::max(uint64_t{16} << 20, 200 * packed);
}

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
