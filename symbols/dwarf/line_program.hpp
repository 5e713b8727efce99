// libdw sorts all of a unit's lines into one table. That mixes up sequences that claim the same addresses, as those of
// code that the linker dropped or folded do. For such units we run the line program ourselves.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace hotseam::symbols {

// Holds from its address up to that of the next row.
struct LineRow {
  uint64_t address = 0;
  uint64_t file = 1;  // a number in the unit's file table
  uint32_t line = 1;
  uint32_t discriminator = 0;
  bool is_end = false;  // marks the end of a sequence, and is no line
};
// In ascending order. The last row, and no other, is an end.
using LineSequence = std::vector<LineRow>;

// The sequences of the DWARF 2 to 5 line program that `bytes` starts with. Nothing if it is damaged.
std::optional<std::vector<LineSequence>> run_line_program(std::string_view bytes);

// Joins sequences into one ascending table. Of those that start at the same address it keeps the one that belongs to
// the function there, which is declared at `declared_line(address)`; of others that overlap, the lower.
std::vector<LineRow> join_sequences(std::vector<LineSequence> sequences,
                                    const std::function<uint32_t(uint64_t address)>& declared_line);

}  // namespace hotseam::symbols
