#include "cli/attach/perf_data.hpp"

#include "base/byte_reader.hpp"

namespace hotseam::cli {
namespace {

struct Prologue {
  uint32_t magic;
  uint8_t byte_order, major_version, minor_version, is_accessible;
  uint32_t used, overflow;
  uint64_t changed_at;
  uint32_t first_entry, entries;
};

struct Entry {
  uint32_t size, name_offset, vector_length;
  char type;
  uint8_t flags, units, variability;
  uint32_t data_offset;
};

std::string text_at(std::string_view entry, size_t offset, size_t longest) {
  const std::string_view text = entry.substr(std::min(offset, entry.size()), longest);
  return std::string(text.substr(0, text.find('\0')));
}

}  // namespace

PerfTexts parse_perf_data(std::string_view bytes) {
  constexpr uint32_t kMagic = 0xc0c0feca;
  const auto prologue = ByteReader(bytes).fixed<Prologue>();
  PerfTexts texts;
  if (prologue.magic != kMagic || prologue.major_version != 2 || prologue.is_accessible == 0) return texts;
  ByteReader reader(bytes);
  reader.bytes(prologue.first_entry);
  for (uint32_t i = 0; i < prologue.entries; ++i) {
    const auto header = ByteReader(reader).fixed<Entry>();
    const std::string_view entry = reader.bytes(header.size);
    if (entry.size() < sizeof header) break;
    if (header.type != 'B') continue;
    texts[text_at(entry, header.name_offset, entry.size())] = text_at(entry, header.data_offset, header.vector_length);
  }
  return texts;
}

PerfTexts read_perf_data(const Target& target) {
  // A JVM that watches others has their files mapped too.
  const std::string own_name = std::to_string(target.inner_pid());
  for (const MappedPath& mapped : target.mapped_files()) {
    if (mapped.is_deleted || base_name(mapped.path) != own_name) continue;
    if (!base_name(folder_of(mapped.path)).starts_with("hsperfdata_")) continue;
    const UniqueFd file = target.open_file(mapped.path);
    if (!file || stat_of(file).st_uid != target.credentials().user) continue;
    if (const Result<std::string> bytes = read_file(path_through(file), 4 << 20)) return parse_perf_data(*bytes);
  }
  return {};
}

}  // namespace hotseam::cli
