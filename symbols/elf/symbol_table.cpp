#include "symbols/elf/symbol_table.hpp"

#include <tuple>
#include <unordered_map>

#include "base/byte_reader.hpp"
#include "symbols/elf/plt.hpp"

namespace hotseam::symbols {
namespace {

template <class Record>
size_t count_of(const Section& table) {
  return table.bytes.size() / sizeof(Record);
}

// Zeros if the table is shorter.
template <class Record>
Record record_at(const Section& table, uint64_t index) {
  ByteReader reader(table.bytes);
  reader.bytes(index * sizeof(Record));
  return reader.fixed<Record>();
}

std::string_view name_of(const ElfFile& file, const Section& table, const Elf64_Sym& symbol) {
  const std::string_view name = string_at(file.section_at(table.header.sh_link).bytes, symbol.st_name);
  return name.substr(0, name.find('@'));  // .symtab spells versions out: "memcpy@@GLIBC_2.14"
}

// Tells an alias that is only kept for old programs, as cfree is for free.
bool is_old_version(const Section& versions, uint64_t index) {
  constexpr Elf64_Versym kHidden = 0x8000;
  return (record_at<Elf64_Versym>(versions, index) & kHidden) != 0;
}

}  // namespace

SymbolTable::SymbolTable(const ElfFile* binary, const ElfFile* debug_file) {
  // A debug file's .symtab has all that the binary's has.
  const bool debug_file_has_symtab = debug_file != nullptr && !debug_file->section(".symtab").bytes.empty();
  const ElfFile* fullest = debug_file_has_symtab ? debug_file : binary;
  if (fullest != nullptr) add_symbols(*fullest, fullest->section(".symtab"));
  if (binary != nullptr) add_symbols(*binary, binary->section(".dynsym"));
  sort_ranges<Symbol>(entries_);
  end_unsized_symbols();
  update_reach<Symbol>(entries_);
  if (binary != nullptr) add_plt_stubs(*binary);
}

void SymbolTable::add_symbols(const ElfFile& file, const Section& table) {
  const Section& versions = file.section(".gnu.version");
  for (size_t index = 0; index < count_of<Elf64_Sym>(table); ++index) {
    const auto symbol = record_at<Elf64_Sym>(table, index);
    const int type = ELF64_ST_TYPE(symbol.st_info);
    const bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
    const bool is_untyped_code = type == STT_NOTYPE && symbol.st_size > 0 && file.is_code(symbol.st_value);
    if (symbol.st_shndx == SHN_UNDEF || !(is_function || is_untyped_code)) continue;
    const std::string_view name = name_of(file, table, symbol);
    if (name.empty()) continue;

    Origin origin = ELF64_ST_BIND(symbol.st_info) == STB_LOCAL ? Origin::kLocal : Origin::kGlobal;
    if (table.header.sh_type == SHT_DYNSYM && !is_old_version(versions, index)) origin = Origin::kExported;
    // Hand-written assembly often has no size. It runs to the next function, but only .symtab lists them all.
    const Elf64_Shdr& section = file.section_at(symbol.st_shndx).header;
    const uint64_t furthest = table.header.sh_type == SHT_SYMTAB ? section.sh_addr + section.sh_size : 0;
    const uint64_t end =
        symbol.st_size != 0 ? symbol.st_value + symbol.st_size : std::max(furthest, symbol.st_value + 1);
    entries_.push_back({symbol.st_value, end, {name, origin, symbol.st_size != 0}});
  }
}

void SymbolTable::end_unsized_symbols() {
  uint64_t next = UINT64_MAX;
  for (size_t i = entries_.size(); i-- > 0;) {
    Entry& entry = entries_[i];
    if (i + 1 < entries_.size() && entries_[i + 1].begin > entry.begin) next = entries_[i + 1].begin;
    if (!entry.value.has_size) entry.end = std::min(entry.end, next);
  }
}

void SymbolTable::add_plt_stubs(const ElfFile& binary) {
  std::unordered_map<uint64_t, PltStub> stub_of_slot;
  for (const PltStub& stub : find_plt_stubs(binary)) stub_of_slot.emplace(stub.slot, stub);

  std::vector<Entry> stubs;
  for (const std::string_view section_name : {".rela.plt", ".rela.dyn"}) {
    const Section& relocations = binary.section(section_name);
    const Section& table = binary.section_at(relocations.header.sh_link);
    for (size_t index = 0; index < count_of<Elf64_Rela>(relocations); ++index) {
      const auto relocation = record_at<Elf64_Rela>(relocations, index);
      const auto found = stub_of_slot.find(relocation.r_offset);
      if (found == stub_of_slot.end()) continue;
      std::string_view name = name_of(binary, table, record_at<Elf64_Sym>(table, ELF64_R_SYM(relocation.r_info)));
      // The slot of the binary's own indirect function names no symbol, only the address of its resolver.
      if (const Entry* resolver = name.empty() ? find(relocation.r_addend) : nullptr) name = resolver->value.name;
      const PltStub& stub = found->second;
      if (!name.empty()) stubs.push_back({stub.address, stub.address + stub.size, {name, Origin::kPlt}});
    }
  }
  entries_.insert(entries_.end(), stubs.begin(), stubs.end());
  sort_ranges<Symbol>(entries_);
}

const SymbolTable::Entry* SymbolTable::find(uint64_t address) const {
  const auto rank = [](const Entry& entry) {
    const std::string_view name = entry.value.name;
    const uint64_t size = entry.end - entry.begin;
    return std::tuple(!entry.value.has_size, size, name.find_first_not_of('_'), entry.value.origin, name.size(), name);
  };
  return best_covering<Symbol>(entries_, address, [&](const Entry& a, const Entry& b) { return rank(a) < rank(b); });
}

std::string SymbolTable::symbol_at(uint64_t address) const {
  const Entry* entry = find(address);
  if (entry == nullptr) return {};
  return std::string(entry->value.name) + (entry->value.origin == Origin::kPlt ? "@plt" : "");
}

}  // namespace hotseam::symbols
