#include "symbols/index/index_file.hpp"
#include "tests/fuzz/targets.hpp"

namespace hotseam::fuzz {
namespace {

using namespace symbols;

constexpr uint64_t kUnits = 3;
constexpr uint64_t kUnitSize = 100;

std::string sound_index() {
  UnitMap map;
  UnitTables tables;
  for (uint64_t unit = 0; unit < kUnits; ++unit) {
    UnitTableWriter writer;
    const uint64_t file = writer.add_string("file.c");
    uint64_t scope = 0;
    for (uint64_t depth = 0; depth < 4; ++depth) {
      scope = writer.add_scope({writer.add_string("f" + std::to_string(depth)), 0, scope, file, depth});
      writer.add_row(unit * kUnitSize + depth * 20, {scope, file, depth + 1});
    }
    map.runs.push_back({unit * kUnitSize, {unit + 1}});
    tables[unit] = writer.finish();
  }
  return *IndexFile::encode(map, tables, nullptr);
}

}  // namespace

// The input's bits are flipped in a sound index. Its checksums are left out, as if they had been repaired.
void index_file(std::string_view input) {
  CheckedBytes::of_file(input, "stamp");
  static const std::string kSound = sound_index();
  std::string data = kSound;
  data.resize(std::max(data.size(), input.size()));
  for (size_t i = 0; i < input.size(); ++i) data[i] ^= input[i];

  CheckedBytes bytes(data);
  IndexFile index(bytes);
  for (uint64_t address = 0; address < kUnits * kUnitSize; address += 70) {
    const bool is_answered = index.answer(index.map_at(address) - 1, address).has_value();
    require(is_answered || data != kSound);
  }
  require(static_cast<bool>(IndexFile::encode(index.map(), {}, &index)));
}

}  // namespace hotseam::fuzz
