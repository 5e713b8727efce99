#pragma once

#include <optional>
#include <vector>

#include "symbols/dwarf/die.hpp"
#include "symbols/dwarf/line_program.hpp"
#include "symbols/elf/elf_file.hpp"

namespace hotseam::symbols {

// The unit's lines, without those of code that the linker dropped or folded into an identical function. Nothing if
// libdw's own table is right, as it is for most units. `declared_line` is as for join_sequences.
std::optional<std::vector<LineRow>> lines_without_overlaps(
    Dwarf_Die unit, const ElfFile& file, const std::function<uint32_t(uint64_t address)>& declared_line);

}  // namespace hotseam::symbols
