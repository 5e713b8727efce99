#include "recording/format.hpp"

#include "base/checksum.hpp"

namespace hotseam::recording {
namespace {

std::string bytes_of(uint32_t value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace

std::string file_header() {
  return std::string(kMagic) + bytes_of(kFormatVersion);
}

std::string frame_chunk(std::string_view payload) {
  std::string chunk = bytes_of(static_cast<uint32_t>(payload.size()));
  chunk += bytes_of(crc32(payload, crc32(chunk)));
  return chunk.append(payload);
}

}  // namespace hotseam::recording
