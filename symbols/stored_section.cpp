#include "symbols/stored_section.hpp"

#include <endian.h>
#include <libdeflate.h>
#include <zstd.h>

#include <memory>

#include "base/byte_reader.hpp"

namespace hotseam::symbols {
namespace {

constexpr uint32_t kCompressZstd = 2;  // ELFCOMPRESS_ZSTD, which glibc's <elf.h> has only from 2.37
constexpr uint64_t kLargestSection = uint64_t{16} << 30;

bool inflate(std::string_view payload, char* out, size_t size) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), &libdeflate_free_decompressor);
  return inflater && libdeflate_zlib_decompress(inflater.get(), payload.data(), payload.size(), out, size, nullptr) ==
                         LIBDEFLATE_SUCCESS;
}

}  // namespace

Result<StoredSection> StoredSection::of(const Section& section) {
  StoredSection stored{Encoding::kPlain, section.bytes, section.bytes.size()};
  ByteReader reader(section.bytes);
  if ((section.header.sh_flags & SHF_COMPRESSED) != 0) {
    const auto header = reader.fixed<Elf64_Chdr>();
    if (header.ch_type != ELFCOMPRESS_ZLIB && header.ch_type != kCompressZstd) {
      return Error{"is compressed with neither zlib nor zstd"};
    }
    stored = {header.ch_type == kCompressZstd ? Encoding::kZstd : Encoding::kZlib, reader.bytes(reader.remaining()),
              header.ch_size};
  } else if (section.name.starts_with(".zdebug") && reader.bytes(4) == "ZLIB") {
    const uint64_t size = be64toh(reader.fixed<uint64_t>());
    stored = {Encoding::kZlib, reader.bytes(reader.remaining()), size};
  }
  if (stored.size > kLargestSection) return Error{"claims more than the limit of 16 GB"};
  return stored;
}

Status StoredSection::unpack(char* out) const {
  bool whole = true;
  switch (encoding) {
    case Encoding::kPlain:
      payload.copy(out, size);
      break;
    case Encoding::kZlib:
      whole = inflate(payload, out, size);
      break;
    case Encoding::kZstd:
      whole = ZSTD_decompress(out, size, payload.data(), payload.size()) == size;
      break;
  }
  if (!whole) return Error{"is damaged"};
  return kOk;
}

}  // namespace hotseam::symbols
