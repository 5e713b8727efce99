#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "symbols/common/frame.hpp"
#include "symbols/elf/elf_file.hpp"

namespace hotseam::symbols {

// The table of functions, lines and inlined calls that Go's runtime needs for its own stack traces ("pclntab"), and
// that stripping therefore leaves. The layout is that of Go 1.18 and later.
class GoTable {
 public:
  // Nothing unless the binary has one. It must outlive the table.
  static std::optional<GoTable> of(const ElfFile& binary);

  // From the innermost. None if the address is not in Go's code.
  std::vector<Frame> frames_at(uint64_t address) const;

 private:
  struct Function;

  GoTable(const ElfFile& binary, std::string_view table);
  bool read_module_data(uint64_t table_address);
  bool has_valid_inlined_calls() const;

  uint32_t entry_of(uint64_t index) const;
  Function function(uint64_t index) const;
  std::optional<int32_t> value_at(uint32_t program, uint64_t offset) const;
  Frame place_at(const Function& function, uint64_t offset) const;
  std::optional<std::vector<Frame>> chain_at(const Function& function, uint64_t offset) const;

  const ElfFile* binary_;
  bool is_before_1_20_;
  uint64_t instruction_size_;
  uint64_t function_count_;
  std::string_view names_;
  std::string_view unit_files_;  // for each unit, where its files' names are in `file_names_`
  std::string_view file_names_;
  std::string_view programs_;   // they map a function's addresses to numbers
  std::string_view functions_;  // (entry, place of its record) for each, sorted, and then the records
  uint64_t text_start_ = 0;
  uint64_t function_data_ = 0;  // the address from which tables of inlined calls count; 0 if it is not known
};

}  // namespace hotseam::symbols
