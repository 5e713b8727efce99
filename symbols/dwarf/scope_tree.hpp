#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "symbols/common/address_ranges.hpp"
#include "symbols/dwarf/die.hpp"
#include "symbols/elf/elf_file.hpp"

namespace hotseam::symbols {

// The functions of one unit and the functions inlined into them, by address. Each level is read when a look-up first
// comes to it. (dwarf_getscopes reads the unit anew for each address, and finds nothing in clang's namespaces.)
class ScopeTree {
 public:
  // `file` tells which addresses are code.
  ScopeTree(Dwarf_Die unit, const ElfFile& file) : file_(file), root_{unit} {}

  // The entry of the function that holds the address, then those of the inlined calls down to the innermost.
  // Lowers `same_until` to an address up to which the answer is the same.
  std::vector<Dwarf_Die> chain_at(uint64_t address, uint64_t& same_until);

 private:
  struct Scope {
    Dwarf_Die die;
    bool is_read = false;
    std::vector<AddressRange<Scope*>> inner;
  };
  enum class Search { kNamespaces, kEverywhere };

  Scope* function_at(uint64_t address, uint64_t& same_until);
  void read_functions(Search search);
  void add_functions(Dwarf_Die parent, Search search, int depth);
  void add_inlined_calls(Scope& caller, Dwarf_Die parent, int depth);
  void add(Scope& outer, Dwarf_Die& die);
  static Scope* inner_at(const Scope& scope, uint64_t address, uint64_t& same_until);

  const ElfFile& file_;
  Scope root_;
  bool searched_everywhere_ = false;
  std::deque<Scope> scopes_;
};

}  // namespace hotseam::symbols
