// The index of one binary, as bytes:
//
//   the header
//   the unit map   a RunTable from addresses to units
//   the tables     for each: u32 count, for each of its strings the u32 number in the pool, the UnitTable's body
//   the directory  (u64 unit, u64 start of its table), sorted
//   the pool       u32 offsets, one more than there are strings, then the text. Units share most of their names.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "symbols/index/unit_table.hpp"

namespace hotseam::symbols {

// Which unit describes each address: its offset in .debug_info plus one, or 0 for none.
struct UnitMap {
  uint64_t at(uint64_t address) const {
    const uint64_t after = first_index_where(runs.size(), [&](uint64_t i) { return runs[i].address > address; });
    return after > 0 ? runs[after - 1].values[0] : 0;
  }

  std::vector<Run<1>> runs;
  bool is_complete = false;  // if not, 0 stands for "not listed in .debug_aranges"
};

using UnitTables = std::map<uint64_t, UnitTable>;  // by the unit's offset

// Its results are invalid once ok() is false.
class IndexFile {
 public:
  // `bytes` must outlive it.
  explicit IndexFile(CheckedBytes& bytes) : bytes_(bytes), header_(bytes.fixed<Header>(0)) {}

  // All that `earlier` has, if it is not null, and those of `tables` that have no problem.
  static Result<std::string> encode(const UnitMap& map, const UnitTables& tables, IndexFile* earlier);

  bool ok() const { return bytes_.ok(); }
  bool map_is_complete() const { return header_.map_is_complete != 0; }
  uint64_t map_at(uint64_t address) { return RunTable<1>(bytes_, sizeof header_).at(address)[0]; }
  UnitMap map() { return {RunTable<1>(bytes_, sizeof header_).all(), map_is_complete()}; }

  bool has_table(uint64_t unit) { return table_of(unit).has_value(); }
  // Nothing if the unit has no table here.
  std::optional<Answer> answer(uint64_t unit, uint64_t address);

 private:
  struct Header {
    uint64_t map_is_complete;
    uint64_t tables_start;
    uint64_t directory_start;
    uint64_t table_count;
    uint64_t pool_start;
    uint64_t string_count;
  };
  struct DirectoryEntry {
    uint64_t unit;
    uint64_t start;  // from tables_start
  };

  DirectoryEntry entry_at(uint64_t index);
  std::optional<uint64_t> table_of(uint64_t unit);
  std::string_view string_at(uint64_t number);

  CheckedBytes& bytes_;
  Header header_;
};

}  // namespace hotseam::symbols
