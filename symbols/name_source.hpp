#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "symbols/dwarf/debug_info.hpp"
#include "symbols/elf/go_table.hpp"
#include "symbols/elf/symbol_table.hpp"

namespace hotseam::symbols {

// The files that describe one binary. Any may be null.
struct BinaryFiles {
  const ElfFile* binary = nullptr;
  const ElfFile* debug_file = nullptr;
  const ElfFile* dwarf = nullptr;  // `binary` or `debug_file`, whichever has the DWARF
  const ElfFile* supplement = nullptr;
  bool lacks_supplement = false;
};

// Looks addresses up in the index, and reads the DWARF and the symbol tables only for those that it lacks.
class NameSource {
 public:
  // The files must outlive it.
  NameSource(const BinaryFiles& files, std::string_view build_id, CacheSettings cache, Reallocate aranges_memory);
  NameSource(const NameSource&) = delete;
  NameSource& operator=(const NameSource&) = delete;
  ~NameSource();

  // For each address its frames from the innermost, as UnitReader gives them; none if no unit covers it.
  std::vector<std::vector<Frame>> dwarf_frames(std::span<const uint64_t> addresses, std::vector<std::string>& problems,
                                               StepTimer& timer);
  // As GoTable::frames_at.
  std::vector<Frame> go_frames(uint64_t address);
  // As SymbolTable::symbol_at.
  std::string symbol_at(uint64_t address);
  // Writes what look-ups have added to the index, unless that was done a moment ago.
  void save(StepTimer& timer);
  // Adds the symbol tables to the index, if look-ups had to read them.
  void keep_symbols();
  // Completes the index and saves it. Gives its path.
  Result<std::string> build_index(const Progress& progress, std::vector<std::string>& problems);

  bool has_dwarf() const { return (files_.dwarf != nullptr || index_.whole() == Whole::kDwarf) && damage_.empty(); }
  uint64_t info_bytes_inflated() { return dwarf_ ? dwarf_->source().info_bytes_inflated() : 0; }

 private:
  std::vector<Answer> answers_for(std::span<const uint64_t> addresses, std::vector<std::string>& problems,
                                  StepTimer& timer);
  DebugInfo& dwarf();
  const SymbolTable& symbols();
  void disable_dwarf(const Error& why);
  UnitTable table_of_symbols();
  bool has_symtab() const;

  BinaryFiles files_;
  CacheSettings cache_;
  Reallocate aranges_memory_;
  SymbolIndex index_;
  std::optional<DebugInfo> dwarf_;
  std::optional<SymbolTable> symbols_;
  std::optional<GoTable> go_table_;
  bool has_sought_go_table_ = false;
  std::string damage_;  // why the DWARF is of no use
  std::chrono::steady_clock::time_point next_save_;
};

}  // namespace hotseam::symbols
