#include "base/byte_reader.hpp"
#include "symbols/address_list.hpp"
#include "symbols/dwarf/aranges_cache.hpp"
#include "symbols/dwarf/line_program.hpp"
#include "symbols/elf/mini_debug_info.hpp"
#include "symbols/elf/symbol_table.hpp"
#include "tests/fuzz/targets.hpp"

namespace hotseam::fuzz {
namespace {

using namespace symbols;

void read_symbols(const ElfFile& file) {
  const SymbolTable table(&file, nullptr);
  for (const Section& section : file.sections()) {
    if (!section.is_code()) continue;
    for (const uint64_t offset : {0, 16, 100}) table.symbol_at(section.header.sh_addr + offset);
  }
  file.is_code(file.first_code_address());
}

}  // namespace

// With its symbol tables and PLT stubs.
void elf_file(std::string_view input) {
  if (const auto file = ElfFile::from_memory(input, "input")) read_symbols(*file);
}

void mini_debug_info(std::string_view input) {
  if (const auto file = unpack_mini_debug_info(input, "input", size_t{1} << 20)) read_symbols(*file);
}

void aranges(std::string_view input) {
  const RangeScan scan = [&](const RangeVisitor& visit) { scan_aranges(input, visit); };
  ArangesCache cached(scan);
  ArangesCache scanned(scan, [](void*, size_t) -> void* { return nullptr; });
  for (ByteReader words(input.substr(0, 256)); words.remaining() > 0;) {
    const auto address = words.fixed<uint64_t>();
    require(cached.find_unit(address) == scanned.find_unit(address));
  }
}

void line_program(std::string_view input) {
  auto sequences = run_line_program(input);
  if (!sequences) return;
  const auto rows = join_sequences(std::move(*sequences), [](uint64_t address) { return address % 16; });
  require(std::is_sorted(rows.begin(), rows.end(), [](auto& a, auto& b) { return a.address < b.address; }));
}

void function_name(std::string_view input) {
  const std::string name = demangle(input);
  require(name.empty() == input.empty());
  require(short_function_name(name).size() <= name.size());
}

void address_list(std::string_view input) {
  AddressLines at_once;
  AddressLines bytewise;
  at_once.add(input);
  for (const char& byte : input) bytewise.add({&byte, 1});
  at_once.finish();
  bytewise.finish();
  const std::vector<std::string> lines = at_once.take();
  require(lines == bytewise.take());
  for (const std::string& line : lines) parse_address(line);
}

}  // namespace hotseam::fuzz
