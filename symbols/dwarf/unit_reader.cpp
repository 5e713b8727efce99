#include "symbols/dwarf/unit_reader.hpp"

#include <filesystem>
#include <memory_resource>

#include "base/text.hpp"
#include "symbols/dwarf/debug_files.hpp"

namespace hotseam::symbols {

UnitReader::UnitReader(Dwarf_Die unit, const ElfFile& file) : unit_(unit), folder_(text_of(unit, DW_AT_comp_dir)) {
  if (dwarf_hasattr(&unit_, DW_AT_stmt_list) != 0 &&
      (dwarf_getsrclines(&unit_, &lines_, &line_count_) != 0 || dwarf_getsrcfiles(&unit_, &files_, nullptr) != 0)) {
    problem_ = "a line table of " + quote(file.path()) + " is damaged; install or build the file again";
  }
  // An assembler makes an entry for each alias of a function. The symbol table knows which of them is public.
  if (dwarf_srclang(&unit_) != DW_LANG_Mips_Assembler) scopes_.emplace(split_unit(file).value_or(unit_), file);
  own_rows_ = lines_without_overlaps(unit_, file, [&](uint64_t address) {
    uint64_t same_until = 0;
    std::vector<Dwarf_Die> chain = chain_at(address, same_until);
    int line = 0;
    if (!chain.empty()) dwarf_decl_line(chain.data(), &line);
    return line;
  });
}

std::optional<Dwarf_Die> UnitReader::split_unit(const ElfFile& file) {
  std::string_view name = text_of(unit_, DW_AT_dwo_name);
  if (name.empty()) name = text_of(unit_, DW_AT_GNU_dwo_name);
  if (name.empty()) return std::nullopt;

  // libdw opens these two paths without checking their type, and would wait for ever on a FIFO.
  const std::filesystem::path home = real_folder_of(file.path());
  bool is_safe = true;
  for (const auto& place : {home / name, home / folder_ / name}) {
    std::error_code ignored;
    is_safe = is_safe && !std::filesystem::is_other(place, ignored);
  }
  Dwarf_Die split{};
  if (is_safe) dwarf_cu_info(unit_.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
  if (split.addr != nullptr) return split;
  problem_ = ".dwo files of " + quote(file.path()) +
             " are missing or of another build, so inlined functions are not shown; put them where they were compiled";
  return std::nullopt;
}

std::vector<Dwarf_Die> UnitReader::chain_at(uint64_t address, uint64_t& same_until) {
  return scopes_ ? scopes_->chain_at(address, same_until) : std::vector<Dwarf_Die>();
}

std::vector<Frame> UnitReader::frames_at(uint64_t address) {
  uint64_t same_until = 0;
  std::vector<Dwarf_Die> chain = chain_at(address, same_until);
  std::vector<Frame> frames{place_of(address)};
  while (!chain.empty()) {
    const DieNames::Names& names = names_.names_of(chain.back());
    frames.back().function = names.function;
    frames.back().linkage_name = names.linkage;
    if (chain.size() > 1) frames.push_back(place_of_call(chain.back()));
    chain.pop_back();
  }
  return frames;
}

Frame UnitReader::place_of(uint64_t address) {
  if (own_rows_) {
    auto at = std::partition_point(own_rows_->begin(), own_rows_->end(), [&](auto& r) { return r.address <= address; });
    if (at == own_rows_->begin() || (--at)->is_end) return {};
    return {.file = full_path(dwarf_filesrc(files_, at->file, nullptr, nullptr)),
            .line = at->line,
            .discriminator = at->discriminator};
  }
  Dwarf_Line* row = dwarf_getsrc_die(&unit_, address);
  int line = 0;
  if (row == nullptr || dwarf_lineno(row, &line) != 0) return {};
  Frame place{.file = full_path(dwarf_linesrc(row, nullptr, nullptr)), .line = static_cast<uint32_t>(line)};
  dwarf_linediscriminator(row, &place.discriminator);
  return place;
}

Frame UnitReader::place_of_call(Dwarf_Die& call) const {
  const auto file = number_of(call, DW_AT_call_file);
  return {.file = file ? full_path(dwarf_filesrc(files_, *file, nullptr, nullptr)) : "",
          .line = static_cast<uint32_t>(number_of(call, DW_AT_call_line).value_or(0))};
}

std::string UnitReader::full_path(const char* path) const {
  // libdw fills the unused first place of a DWARF 4 file table with "???".
  if (path == nullptr || std::string_view(path) == "???") return {};
  // It has put the compiler's folder in front only for the files that are right in it.
  const bool is_full = path[0] == '/' || folder_.empty() || std::string_view(path).starts_with(folder_ + "/");
  return is_full ? path : folder_ + "/" + path;
}

// Steps through the addresses at which a line or a scope begins or ends, and writes each name and scope once.
class UnitReader::Tabulator {
 public:
  explicit Tabulator(UnitReader& unit) : unit_(unit) {}

  void add(const AddressSpan& span) {
    uint64_t next_row = first_index_where(row_count(), [&](uint64_t i) { return address_of(i) > span.begin; });
    uint64_t scope = 0;
    uint64_t scope_end = span.begin;
    for (uint64_t address = span.begin; address < span.end; address = std::min(scope_end, address_of(next_row))) {
      if (address == scope_end) {
        scope_end = span.end;
        scope = scope_of(unit_.chain_at(address, scope_end));
      }
      while (address_of(next_row) <= address) ++next_row;
      table_.add_row(address, row_at(address, next_row, scope));
    }
  }

  UnitTableWriter take() { return std::move(table_); }

 private:
  uint64_t row_count() const { return unit_.own_rows_ ? unit_.own_rows_->size() : unit_.line_count_; }

  uint64_t address_of(uint64_t row) const {
    Dwarf_Addr address = UINT64_MAX;
    if (row >= row_count()) return address;
    if (unit_.own_rows_) return (*unit_.own_rows_)[row].address;
    dwarf_lineaddr(dwarf_onesrcline(unit_.lines_, row), &address);
    return address;
  }

  // As place_of(), without a search or a new string for each row.
  UnitTableWriter::Row row_at(uint64_t address, uint64_t next_row, uint64_t scope) {
    if (unit_.own_rows_) {
      const Frame place = unit_.place_of(address);
      return {scope, table_.add_string(place.file), place.line, place.discriminator};
    }
    Dwarf_Line* row = next_row > 0 ? dwarf_onesrcline(unit_.lines_, next_row - 1) : nullptr;
    bool is_end = false;
    int line = 0;
    if (dwarf_lineendsequence(row, &is_end) != 0 || is_end || dwarf_lineno(row, &line) != 0) return {scope};
    unsigned discriminator = 0;
    dwarf_linediscriminator(row, &discriminator);
    return {scope, file_of(dwarf_linesrc(row, nullptr, nullptr)), static_cast<uint32_t>(line), discriminator};
  }

  uint64_t file_of(const char* path) {
    const auto [entry, is_new] = files_.try_emplace(path);
    if (is_new) entry->second = table_.add_string(unit_.full_path(path));
    return entry->second;
  }

  uint64_t scope_of(std::vector<Dwarf_Die> chain) {
    // Chains are deep, and the next differs from the last only near its end.
    size_t depth = 0;
    while (depth < std::min(chain.size(), last_chain_.size()) && chain[depth].addr == last_chain_[depth].first) ++depth;
    for (last_chain_.resize(depth); depth < chain.size(); ++depth) {
      const auto [entry, is_new] = scopes_.try_emplace(chain[depth].addr);
      if (is_new) entry->second = add_scope(chain[depth], depth > 0 ? last_chain_.back().second : 0);
      last_chain_.emplace_back(*entry);
    }
    return depth > 0 ? last_chain_.back().second : 0;
  }

  uint64_t add_scope(Dwarf_Die& die, uint64_t caller) {
    const DieNames::Names& names = unit_.names_.names_of(die);
    const auto [entry, is_new] = named_.try_emplace(&names);
    if (is_new) entry->second = {table_.add_string(names.function), table_.add_string(names.linkage)};
    UnitTableWriter::Scope scope = entry->second;
    if (caller != 0) {
      const auto file = number_of(die, DW_AT_call_file);
      scope.caller = caller;
      scope.call_file = file ? file_of(dwarf_filesrc(unit_.files_, *file, nullptr, nullptr)) : 0;
      scope.call_line = number_of(die, DW_AT_call_line).value_or(0);
    }
    return table_.add_scope(scope);
  }

  UnitReader& unit_;
  UnitTableWriter table_;
  std::pmr::monotonic_buffer_resource memory_;  // a unit can have 100,000 scopes
  std::unordered_map<const char*, uint64_t> files_;
  std::pmr::unordered_map<const void*, uint64_t> scopes_{&memory_};
  std::vector<std::pair<const void*, uint64_t>> last_chain_;
  std::unordered_map<const DieNames::Names*, UnitTableWriter::Scope> named_;
};

UnitTableWriter UnitReader::table_of(std::span<const AddressSpan> spans) {
  Tabulator tabulator(*this);
  for (const AddressSpan& span : spans) tabulator.add(span);
  return tabulator.take();
}

}  // namespace hotseam::symbols
