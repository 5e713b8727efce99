#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "symbols/dwarf/die.hpp"

namespace hotseam::symbols {

// Names functions from their entries, the same whether the entry is that of an inlined copy or not. Serves one handle.
class DieNames {
 public:
  struct Names {
    // Empty if the demangled linkage name is to be used. gcc writes no linkage name for a function that is local to its
    // unit; then this is the plain name, qualified by its namespaces, classes and functions.
    std::string function;
    std::string linkage;  // as the compiler wrote it; empty if it wrote none
  };

  // The same object for all inlined copies of a function, valid as long as this.
  const Names& names_of(Dwarf_Die die) { return names_of(die, 0); }

 private:
  const Names& names_of(Dwarf_Die die, int depth);
  std::string function_name(Dwarf_Die die, int depth);
  std::string scope_prefix(Dwarf_Die die, int depth);
  std::string class_name(Dwarf_Die type, int depth);
  std::vector<Dwarf_Die> ancestors_of(Dwarf_Die die);

  // Both by the entry's address in memory, which tells apart the files that one handle reads.
  std::unordered_map<const void*, Names> names_;
  std::unordered_map<const void*, std::vector<Dwarf_Die>> children_;
};

}  // namespace hotseam::symbols
