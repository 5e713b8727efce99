#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "symbols/die.hpp"

namespace hotseam::symbols {

// Names functions from their entries, the same whether the entry is that of an inlined copy or not. Serves one handle.
class DieNames {
 public:
  // The demangled linkage name. Where there is none (gcc writes none for what is local to a unit), the plain name
  // behind those of its namespaces, classes and functions. Empty if it has no name.
  std::string function_name(Dwarf_Die die) { return function_name(die, 0); }

  // As the compiler wrote it. Empty if it wrote none.
  static std::string_view linkage_name(Dwarf_Die die);

 private:
  std::string function_name(Dwarf_Die die, int depth);
  std::string scope_prefix(Dwarf_Die die, int depth);
  std::string class_name(Dwarf_Die type, int depth);
  std::vector<Dwarf_Die> ancestors_of(Dwarf_Die die);

  // Both by the entry's address in memory, which tells apart the files that one handle reads.
  std::unordered_map<const void*, std::string> names_;
  std::unordered_map<const void*, std::vector<Dwarf_Die>> children_;
};

}  // namespace hotseam::symbols
