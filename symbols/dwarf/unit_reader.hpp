#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "symbols/common/frame.hpp"
#include "symbols/dwarf/die_names.hpp"
#include "symbols/dwarf/overlapping_lines.hpp"
#include "symbols/dwarf/scope_tree.hpp"
#include "symbols/elf/elf_file.hpp"
#include "symbols/index/unit_table.hpp"

namespace hotseam::symbols {

// Answers look-ups in one compilation unit.
class UnitReader {
 public:
  UnitReader(Dwarf_Die unit, const ElfFile& file);

  // From the innermost. Nothing is demangled yet: `function` is empty where the linkage name gives it.
  std::vector<Frame> frames_at(uint64_t address);
  // What frames_at() gives for all addresses of these sorted spans.
  UnitTableWriter table_of(std::span<const AddressSpan> spans);

  // Why names or lines are missing; empty if nothing is wrong.
  const std::string& problem() const { return problem_; }

 private:
  class Tabulator;

  std::vector<Dwarf_Die> chain_at(uint64_t address, uint64_t& same_until);
  std::optional<Dwarf_Die> split_unit(const ElfFile& file);
  Frame place_of(uint64_t address);
  Frame place_of_call(Dwarf_Die& call) const;
  std::string full_path(const char* path) const;

  Dwarf_Die unit_;
  std::string folder_;  // where the compiler ran
  std::string problem_;
  Dwarf_Lines* lines_ = nullptr;
  size_t line_count_ = 0;
  Dwarf_Files* files_ = nullptr;
  std::optional<ScopeTree> scopes_;
  std::optional<std::vector<LineRow>> own_rows_;  // in place of libdw's table
  DieNames names_;
};

}  // namespace hotseam::symbols
