#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "symbols/die_names.hpp"
#include "symbols/elf_file.hpp"
#include "symbols/frame.hpp"
#include "symbols/overlapping_lines.hpp"
#include "symbols/scope_tree.hpp"

namespace hotseam::symbols {

// Answers look-ups in one compilation unit.
class UnitReader {
 public:
  UnitReader(Dwarf_Die unit, const ElfFile& file);

  // From the innermost. A function that the DWARF does not name has an empty name.
  std::vector<Frame> frames_at(uint64_t address);

  // Why names or lines are missing; empty if nothing is wrong.
  const std::string& problem() const { return problem_; }
  size_t line_count() const { return line_count_; }

 private:
  std::optional<Dwarf_Die> split_unit(const ElfFile& file);
  Frame place_of(uint64_t address);
  Frame place_of_call(Dwarf_Die& call) const;
  std::string full_path(const char* path) const;

  Dwarf_Die unit_;
  std::string folder_;  // where the compiler ran
  std::string problem_;
  size_t line_count_ = 0;
  Dwarf_Files* files_ = nullptr;
  std::optional<ScopeTree> scopes_;
  std::optional<std::vector<LineRow>> untangled_;  // in place of libdw's table
  DieNames names_;
};

}  // namespace hotseam::symbols
