#pragma once

#include <cstdint>
#include <string_view>

namespace hotseam {

// The CRC-32 of zlib and of .gnu_debuglink. Pass an earlier result as `crc` to continue it.
uint32_t crc32(std::string_view bytes, uint32_t crc = 0);

}  // namespace hotseam
