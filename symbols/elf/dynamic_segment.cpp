#include "symbols/elf/dynamic_segment.hpp"

#include <algorithm>
#include <map>

#include "base/byte_reader.hpp"

namespace hotseam::symbols {
namespace {

// The number of symbols is stored only in the hash tables.
// GNU's has a header, a filter, the first symbol of each chain, and then a word for each
// symbol from `first` on, whose lowest bit ends a chain.
uint64_t symbol_count(std::string_view old_hash, std::string_view gnu_hash) {
  ByteReader reader(gnu_hash.empty() ? old_hash : gnu_hash);
  const auto buckets = reader.fixed<uint32_t>();
  const auto first = reader.fixed<uint32_t>();
  if (gnu_hash.empty()) return first;  // the older table has the count in that place
  const auto filter_words = reader.fixed<uint32_t>();
  reader.bytes(sizeof(uint32_t) + filter_words * sizeof(uint64_t));
  uint64_t last = 0;
  for (uint32_t i = 0; i < buckets && reader.ok(); ++i) last = std::max<uint64_t>(last, reader.fixed<uint32_t>());
  if (last < first) return 0;
  reader.bytes((last - first) * sizeof(uint32_t));
  while (reader.ok() && (reader.fixed<uint32_t>() & 1) == 0) ++last;
  return reader.ok() ? last + 1 : 0;
}

}  // namespace

std::vector<Section> sections_of_dynamic_segment(std::string_view file) {
  const auto rest_from = [&](uint64_t offset) { return file.substr(std::min<uint64_t>(offset, file.size())); };
  const auto header = ByteReader(file).fixed<Elf64_Ehdr>();
  std::vector<Elf64_Phdr> loaded;
  std::map<int64_t, uint64_t> values;
  for (ByteReader table(rest_from(header.e_phoff).substr(0, header.e_phnum * sizeof(Elf64_Phdr)));
       table.remaining() > 0;) {
    const auto segment = table.fixed<Elf64_Phdr>();
    if (segment.p_type == PT_LOAD) loaded.push_back(segment);
    if (segment.p_type != PT_DYNAMIC || !values.empty()) continue;
    ByteReader entries(rest_from(segment.p_offset));
    for (Elf64_Dyn entry{}; (entry = entries.fixed<Elf64_Dyn>()).d_tag != DT_NULL;) {
      values.emplace(entry.d_tag, entry.d_un.d_val);
    }
  }
  const auto table_of = [&](int64_t tag) {
    for (const Elf64_Phdr& segment : loaded) {
      const uint64_t offset = values[tag] - segment.p_vaddr;
      if (values[tag] != 0 && offset < segment.p_filesz) return rest_from(segment.p_offset + offset);
    }
    return std::string_view();
  };
  const uint64_t count = symbol_count(table_of(DT_HASH), table_of(DT_GNU_HASH));
  if (count == 0) return {};
  return {{},
          {".dynstr", table_of(DT_STRTAB).substr(0, values[DT_STRSZ]), {.sh_type = SHT_STRTAB}},
          {".dynsym", table_of(DT_SYMTAB).substr(0, count * sizeof(Elf64_Sym)), {.sh_type = SHT_DYNSYM, .sh_link = 1}}};
}

}  // namespace hotseam::symbols
