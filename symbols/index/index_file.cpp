#include "symbols/index/index_file.hpp"

#include <unordered_map>

namespace hotseam::symbols {
namespace {

// Holds views: the strings must outlive it.
class StringPool {
 public:
  uint32_t add(std::string_view text) {
    const auto [entry, is_new] = numbers_.try_emplace(text, strings_.size());
    if (is_new) strings_.push_back(text);
    return entry->second;
  }

  size_t count() const { return strings_.size(); }

  void append_to(std::string& out) const {
    uint32_t offset = 0;
    append_fixed(out, offset);
    for (const std::string_view text : strings_) append_fixed(out, offset += text.size());
    for (const std::string_view text : strings_) out += text;
  }

 private:
  std::unordered_map<std::string_view, uint32_t> numbers_;
  std::vector<std::string_view> strings_;
};

}  // namespace

Result<std::string> IndexFile::encode(const UnitMap& map, const UnitTables& tables, IndexFile* earlier) {
  Header header{.map_is_complete = map.is_complete ? 1U : 0U};
  std::string out(sizeof header, '\0');
  out += RunTable<1>::encode(map.runs);
  header.tables_start = out.size();

  StringPool pool;
  std::map<uint64_t, uint64_t> starts;
  if (earlier != nullptr) {
    // Its strings keep their numbers, so its tables are copied as they are.
    const Header& old = earlier->header_;
    for (uint64_t i = 0; i < old.string_count && earlier->ok(); ++i) pool.add(earlier->string_at(i));
    for (uint64_t i = 0; i < old.table_count && earlier->ok(); ++i) {
      const DirectoryEntry entry = earlier->entry_at(i);
      starts[entry.unit] = entry.start;
    }
    out += earlier->bytes_.read(old.tables_start, old.directory_start - old.tables_start);
    if (!earlier->ok() || pool.count() != old.string_count) return encode(map, tables, nullptr);
  }
  for (const auto& [unit, table] : tables) {
    if (!table.problem.empty() || !starts.try_emplace(unit, out.size() - header.tables_start).second) continue;
    append_fixed<uint32_t>(out, table.strings.size());
    for (const std::string& text : table.strings) append_fixed(out, pool.add(text));
    out += table.body;
  }

  header.directory_start = out.size();
  header.table_count = starts.size();
  for (const auto& [unit, start] : starts) append_fixed(out, DirectoryEntry{unit, start});
  header.pool_start = out.size();
  header.string_count = pool.count();
  pool.append_to(out);
  if (out.size() > UINT32_MAX) return Error{"its index would be larger than the limit of 4 GB"};
  std::memcpy(out.data(), &header, sizeof header);
  return out;
}

IndexFile::DirectoryEntry IndexFile::entry_at(uint64_t index) {
  return bytes_.fixed<DirectoryEntry>(header_.directory_start + index * sizeof(DirectoryEntry));
}

std::optional<uint64_t> IndexFile::table_of(uint64_t unit) {
  const uint64_t index = first_index_where(header_.table_count, [&](uint64_t i) { return entry_at(i).unit >= unit; });
  if (index == header_.table_count || entry_at(index).unit != unit) return std::nullopt;
  return header_.tables_start + entry_at(index).start;
}

std::string_view IndexFile::string_at(uint64_t number) {
  if (number >= header_.string_count) bytes_.fail();
  const auto [begin, end] = bytes_.fixed<std::array<uint32_t, 2>>(header_.pool_start + number * sizeof(uint32_t));
  return bytes_.read(header_.pool_start + (header_.string_count + 1) * sizeof(uint32_t) + begin, end - begin);
}

std::optional<Answer> IndexFile::answer(uint64_t unit, uint64_t address) {
  const auto start = table_of(unit);
  if (!start) return std::nullopt;
  const uint64_t count = bytes_.fixed<uint32_t>(*start);
  const uint64_t numbers = *start + sizeof(uint32_t);
  return read_unit_table(bytes_, numbers + count * sizeof(uint32_t), address, [&](uint64_t own) {
    if (own >= count) bytes_.fail();
    return string_at(bytes_.fixed<uint32_t>(numbers + own * sizeof(uint32_t)));
  });
}

}  // namespace hotseam::symbols
