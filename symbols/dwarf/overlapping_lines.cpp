#include "symbols/dwarf/overlapping_lines.hpp"

#include <gelf.h>

#include <utility>

namespace hotseam::symbols {
namespace {

constexpr uint64_t kLongestRow = 4096;

// Dropped code starts outside the code, usually at 0, and does harm only if it reaches into it.
// Identical functions that the linker folded into one have sequences that end at the same address.
bool may_overlap(Dwarf_Die& unit, const ElfFile& file) {
  Dwarf_Lines* lines = nullptr;
  size_t count = 0;
  if (dwarf_getsrclines(&unit, &lines, &count) != 0) return false;
  const uint64_t first_code = file.first_code_address();
  bool is_in_dropped_code = false;
  Dwarf_Addr last_end = 0;
  for (size_t i = 0; i < count; ++i) {
    Dwarf_Addr address = 0;
    bool is_end = false;
    dwarf_lineaddr(dwarf_onesrcline(lines, i), &address);
    dwarf_lineendsequence(dwarf_onesrcline(lines, i), &is_end);
    if (address < first_code) {
      // An end just below the code may hide another sequence that goes on.
      is_in_dropped_code = !is_end || first_code - address < kLongestRow;
    } else if (is_in_dropped_code || (is_end && std::exchange(last_end, address) == address)) {
      return true;
    }
  }
  return false;
}

// The handle's file has been unpacked already.
std::string_view line_section_of(Dwarf_Die& unit) {
  Elf* elf = dwarf_getelf(dwarf_cu_getdwarf(unit.cu));
  size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return {};
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    const char* name = gelf_getshdr(section, &header) != nullptr ? elf_strptr(elf, names, header.sh_name) : nullptr;
    if (name == nullptr || name != std::string_view(".debug_line")) continue;
    const Elf_Data* data = elf_getdata(section, nullptr);
    if (data != nullptr && data->d_buf != nullptr) return {static_cast<const char*>(data->d_buf), data->d_size};
  }
  return {};
}

}  // namespace

std::optional<std::vector<LineRow>> lines_without_overlaps(
    Dwarf_Die unit, const ElfFile& file, const std::function<uint32_t(uint64_t address)>& declared_line) {
  const auto offset = number_of(unit, DW_AT_stmt_list);
  if (!offset || !may_overlap(unit, file)) return std::nullopt;
  const std::string_view section = line_section_of(unit);
  auto sequences = run_line_program(section.substr(std::min<uint64_t>(*offset, section.size())));
  if (!sequences) return std::vector<LineRow>();  // no lines are better than wrong ones
  std::erase_if(*sequences, [&](const LineSequence& sequence) { return !file.is_code(sequence[0].address); });
  return join_sequences(std::move(*sequences), declared_line);
}

}  // namespace hotseam::symbols
