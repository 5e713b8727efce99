#include "symbols/elf/stored_section.hpp"

#include <endian.h>
#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

#include "base/byte_reader.hpp"

namespace hotseam::symbols {
namespace {

constexpr uint32_t kCompressZstd = 2;  // ELFCOMPRESS_ZSTD, which glibc's <elf.h> has only from 2.37
constexpr uint64_t kLargestSection = uint64_t{16} << 30;

// In slices, so that the compressed form of a large section is never in memory beside the whole inflated one.
bool inflate(const ElfFile& file, std::string_view payload, char* out, size_t size) {
  constexpr size_t kInputSlice = size_t{4} << 20;
  constexpr size_t kOutputSlice = size_t{1} << 30;  // ISA-L counts in 32 bits
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  while (state->block_state != ISAL_BLOCK_FINISH) {
    const size_t offered = std::min(payload.size(), kInputSlice);
    const size_t room = std::min(size, kOutputSlice);
    state->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(payload.data()));
    state->avail_in = offered;
    state->next_out = reinterpret_cast<uint8_t*>(out);
    state->avail_out = room;
    if (isal_inflate(state.get()) != ISAL_DECOMP_OK) return false;
    const size_t taken = offered - state->avail_in;
    const size_t written = room - state->avail_out;
    file.release(payload.substr(0, taken));
    payload.remove_prefix(taken);
    out += written;
    size -= written;
    if (taken + written == 0) break;
  }
  return state->block_state == ISAL_BLOCK_FINISH && size == 0;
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
    case Encoding::kZlib:
      whole = inflate(file, payload, out, size);
      break;
    case Encoding::kZstd:
      whole = ZSTD_decompress(out, size, payload.data(), payload.size()) == size;
      break;
  }
  file.release(payload);
  if (!whole) return Error{"is damaged"};
  return kOk;
}

}  // namespace hotseam::symbols
