#include "symbols/elf/stored_section.hpp"

#include <endian.h>
#include <zstd.h>

#include "base/byte_reader.hpp"
#include "symbols/common/inflate.hpp"

namespace hotseam::symbols {
namespace {

constexpr uint32_t kCompressZstd = 2;  // ELFCOMPRESS_ZSTD, which glibc's <elf.h> has only from 2.37
constexpr uint64_t kLargestSection = uint64_t{16} << 30;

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
  if (const uint64_t limit = most_unpacked_bytes(stored.payload.size()); stored.size > limit) {
    return Error{"claims to unpack to more than its limit of " + std::to_string(limit >> 20) + " MB"};
  }
  return stored;
}

Status StoredSection::unpack(const ElfFile& file, char* out) const {
  bool whole = true;
  switch (encoding) {
    case Encoding::kPlain:
      payload.copy(out, size);
      break;
    case Encoding::kZlib: {
      // Releasing as it goes keeps a large section from being in memory both compressed and inflated.
      const Inflated inflated =
          inflate_bounded(DeflateFormat::zlib, payload, out, size, [&](std::string_view part) { file.release(part); });
      whole = inflated.end == Inflated::End::whole && inflated.size == size;
      break;
    }
    case Encoding::kZstd:
      whole = ZSTD_decompress(out, size, payload.data(), payload.size()) == size;
      break;
  }
  file.release(payload);
  if (!whole) return Error{"is damaged"};
  return kOk;
}

}  // namespace hotseam::symbols
