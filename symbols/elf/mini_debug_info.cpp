#include "symbols/elf/mini_debug_info.hpp"

#include <lzma.h>

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "symbols/elf/stored_section.hpp"

namespace hotseam::symbols {
namespace {

constexpr uint64_t kDecoderMemory = uint64_t{128} << 20;  // xz -9 needs 65 MB
constexpr size_t kFirstRoom = size_t{64} << 10;

Result<std::string> unpack_xz(std::string_view packed, size_t limit) {
  lzma_stream stream = LZMA_STREAM_INIT;
  const std::unique_ptr<lzma_stream, decltype(&lzma_end)> end_stream(&stream, &lzma_end);
  lzma_ret state = lzma_stream_decoder(&stream, kDecoderMemory, 0);
  stream.next_in = reinterpret_cast<const uint8_t*>(packed.data());
  stream.avail_in = packed.size();
  std::string bytes;
  while (state == LZMA_OK && stream.total_out <= limit) {
    if (stream.avail_out == 0) {
      bytes.resize(std::min(std::max(2 * bytes.size(), kFirstRoom), limit + 1));
      stream.next_out = reinterpret_cast<uint8_t*>(bytes.data()) + stream.total_out;
      stream.avail_out = bytes.size() - stream.total_out;
    }
    state = lzma_code(&stream, LZMA_FINISH);
  }
  if (stream.total_out > limit) return Error{"is larger than the limit of " + std::to_string(limit) + " bytes"};
  if (state == LZMA_MEM_ERROR || state == LZMA_MEMLIMIT_ERROR) return Error{"needs too much memory"};
  if (state != LZMA_STREAM_END) return Error{"is damaged"};
  bytes.resize(stream.total_out);
  return bytes;
}

}  // namespace

Result<ElfFile> unpack_mini_debug_info(std::string_view packed, const std::string& path, size_t limit) {
  const auto failure = [&](const std::string& reason) {
    return Error{"the MiniDebugInfo of " + quote(path) + " " + reason +
                 ", so local functions have no names; install the binary again, or its debug file"};
  };
  auto bytes = unpack_xz(packed, std::min<size_t>(limit, most_unpacked_bytes(packed.size())));
  if (!bytes) return failure(bytes.error().message);
  auto file = ElfFile::holding(std::move(*bytes), path);
  if (!file) return failure("is damaged");
  return file;
}

}  // namespace hotseam::symbols
