#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/common/address_ranges.hpp"
#include "symbols/common/function_name.hpp"
#include "symbols/elf/elf_file.hpp"

namespace hotseam::symbols {

// The functions in the .symtab and .dynsym of a binary and of its debug file, and its PLT stubs.
class SymbolTable {
 public:
  // Either file may be null. Both must outlive the table.
  SymbolTable(const ElfFile* binary, const ElfFile* debug_file);

  // The demangled name of the smallest symbol that covers the address, and of its aliases the one that callers
  // write. Empty if none covers it: the nearest symbol before a stripped function is some other function.
  std::string function_at(uint64_t address) const { return demangle(symbol_at(address)); }
  // The same name as the table spells it.
  std::string symbol_at(uint64_t address) const;

 private:
  // From the most to the least preferred.
  enum class Origin : uint8_t { kExported, kGlobal, kLocal, kPlt };
  struct Symbol {
    std::string_view name;
    Origin origin;
    bool has_size = true;
  };
  using Entry = AddressRange<Symbol>;

  void add_symbols(const ElfFile& file, const Section& table);
  void end_unsized_symbols();
  void add_plt_stubs(const ElfFile& binary);
  const Entry* find(uint64_t address) const;

  std::vector<Entry> entries_;
};

}  // namespace hotseam::symbols
