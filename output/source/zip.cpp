#include "output/source/zip.hpp"

#include <isa-l/igzip_lib.h>

#include <memory>
#include <optional>

#include "base/byte_reader.hpp"
#include "base/checksum.hpp"

namespace hotseam::output::source {
namespace {

constexpr std::string_view kLocalHeader = "PK\3\4";
constexpr std::string_view kDirectoryEntry = "PK\1\2";
constexpr std::string_view kEndRecord = "PK\5\6";
constexpr std::string_view kZip64EndRecord = "PK\6\6";
constexpr std::string_view kZip64Locator = "PK\6\7";
constexpr size_t kEndRecordSize = 22;
constexpr size_t kZip64EndRecordSize = 56;
constexpr size_t kZip64LocatorSize = 20;
constexpr uint16_t kStored = 0;
constexpr uint16_t kDeflated = 8;

struct Directory {
  std::string_view entries;
  uint64_t shift = 0;  // the size of what was put before the archive, such as a launch script
};

// The directory lies right before the end records, whatever offset they state.
std::optional<Directory> directory_before(std::string_view archive, size_t end) {
  ByteReader record(archive.substr(end));
  record.bytes(12);
  uint64_t size = record.fixed<uint32_t>();
  uint64_t offset = record.fixed<uint32_t>();
  record.bytes(record.fixed<uint16_t>());
  if (!record.ok()) return std::nullopt;
  if (end >= kZip64LocatorSize + kZip64EndRecordSize && archive.substr(end - kZip64LocatorSize, 4) == kZip64Locator) {
    end -= kZip64LocatorSize + kZip64EndRecordSize;
    ByteReader wide(archive.substr(end));
    if (wide.bytes(4) != kZip64EndRecord) return std::nullopt;
    wide.bytes(36);
    size = wide.fixed<uint64_t>();
    offset = wide.fixed<uint64_t>();
  }
  if (size > end || offset > end - size) return std::nullopt;
  const Directory directory{archive.substr(end - size, size), end - size - offset};
  return size == 0 || directory.entries.starts_with(kDirectoryEntry) ? std::optional(directory) : std::nullopt;
}

// The archive's comment comes last, and may itself hold what looks like an end record.
std::optional<Directory> find_directory(std::string_view archive) {
  std::optional<Directory> empty;
  for (size_t back = kEndRecordSize; back <= archive.size() && back <= kEndRecordSize + UINT16_MAX; ++back) {
    if (archive.substr(archive.size() - back, 4) != kEndRecord) continue;
    const std::optional<Directory> directory = directory_before(archive, archive.size() - back);
    if (directory && !directory->entries.empty()) return directory;
    if (directory) empty = directory;
  }
  return empty;
}

// A field that is all ones has its value in the zip64 block.
bool widen(ZipEntry& entry, std::string_view extra) {
  constexpr uint16_t kZip64Block = 1;
  for (ByteReader blocks(extra); blocks.remaining() != 0;) {
    const auto id = blocks.fixed<uint16_t>();
    ByteReader block(blocks.bytes(blocks.fixed<uint16_t>()));
    if (id != kZip64Block) continue;
    for (uint64_t* field : {&entry.size, &entry.stored_size, &entry.header_offset}) {
      if (*field == UINT32_MAX) *field = block.fixed<uint64_t>();
    }
    return block.ok();
  }
  return true;
}

std::optional<ZipEntry> read_entry(ByteReader& reader) {
  ZipEntry entry;
  if (reader.bytes(4) != kDirectoryEntry) return std::nullopt;
  reader.bytes(4);  // versions
  entry.is_encrypted = (reader.fixed<uint16_t>() & 1) != 0;
  entry.method = reader.fixed<uint16_t>();
  reader.bytes(4);  // time
  entry.crc = reader.fixed<uint32_t>();
  entry.stored_size = reader.fixed<uint32_t>();
  entry.size = reader.fixed<uint32_t>();
  const auto name_size = reader.fixed<uint16_t>();
  const auto extra_size = reader.fixed<uint16_t>();
  const auto comment_size = reader.fixed<uint16_t>();
  reader.bytes(8);  // disk and attributes
  entry.header_offset = reader.fixed<uint32_t>();
  entry.name = reader.bytes(name_size);
  const bool is_widened = widen(entry, reader.bytes(extra_size));
  reader.bytes(comment_size);
  return is_widened && reader.ok() ? std::optional(entry) : std::nullopt;
}

std::optional<std::string> inflated(std::string_view stored, uint64_t size) {
  if (stored.size() > UINT32_MAX || size >= UINT32_MAX) return std::nullopt;
  std::string bytes(size + 1, '\0');
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(stored.data()));
  state->avail_in = stored.size();
  state->next_out = reinterpret_cast<uint8_t*>(bytes.data());
  state->avail_out = bytes.size();
  if (isal_inflate(state.get()) != ISAL_DECOMP_OK || state->block_state != ISAL_BLOCK_FINISH) return std::nullopt;
  bytes.resize(bytes.size() - state->avail_out);
  return bytes;
}

}  // namespace

Result<std::vector<ZipEntry>> list_zip(std::string_view archive) {
  const std::optional<Directory> directory = find_directory(archive);
  if (!directory) return Error{archive.starts_with(kLocalHeader) ? "is cut short or damaged" : "is no jar or zip"};
  std::vector<ZipEntry> entries;
  // The stated number of entries is not used: some writers let it wrap at 65,536.
  for (ByteReader reader(directory->entries); reader.remaining() != 0;) {
    std::optional<ZipEntry> entry = read_entry(reader);
    if (!entry) return Error{"is damaged"};
    entry->header_offset += directory->shift;
    entries.push_back(*entry);
  }
  return entries;
}

Result<std::string> extract(std::string_view archive, const ZipEntry& entry) {
  if (entry.is_encrypted) return Error{"is encrypted"};
  if (entry.method != kStored && entry.method != kDeflated) return Error{"is neither stored nor deflated"};
  ByteReader reader(archive);
  reader.bytes(entry.header_offset);
  const bool has_header = reader.bytes(4) == kLocalHeader;
  reader.bytes(22);
  const auto name_size = reader.fixed<uint16_t>();
  const auto extra_size = reader.fixed<uint16_t>();
  // No checksum covers a name, so its two copies vouch for each other.
  const bool has_name = reader.bytes(name_size) == entry.name;
  reader.bytes(extra_size);
  const std::string_view stored = reader.bytes(entry.stored_size);

  std::optional<std::string> bytes;
  if (has_header && has_name && reader.ok()) {
    if (entry.method == kDeflated) bytes = inflated(stored, entry.size);
    if (entry.method == kStored && stored.size() == entry.size) bytes = stored;
  }
  if (!bytes || bytes->size() != entry.size || crc32(*bytes) != entry.crc) return Error{"is damaged"};
  return std::move(*bytes);
}

}  // namespace hotseam::output::source
