// Reads jars and zips that lie in memory: stored and deflated entries, with or without zip64.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace hotseam::output::source {

struct ZipEntry {
  std::string_view name;  // points into the archive
  uint64_t header_offset = 0;
  uint64_t stored_size = 0;
  uint64_t size = 0;
  uint32_t crc = 0;
  uint16_t method = 0;
  bool is_encrypted = false;
};

// An error's text follows the name of the archive or the entry: "is damaged".
Result<std::vector<ZipEntry>> list_zip(std::string_view archive);

// Allocates `entry.size` bytes, which the caller has checked, and inflates no more than that.
Result<std::string> extract(std::string_view archive, const ZipEntry& entry);

}  // namespace hotseam::output::source
