#include "symbols/unit_reader.hpp"

#include <filesystem>

#include "base/text.hpp"
#include "symbols/debug_files.hpp"

namespace hotseam::symbols {

UnitReader::UnitReader(Dwarf_Die unit, const ElfFile& file) : unit_(unit), folder_(text_of(unit, DW_AT_comp_dir)) {
  Dwarf_Lines* lines = nullptr;
  if (dwarf_hasattr(&unit_, DW_AT_stmt_list) != 0 &&
      (dwarf_getsrclines(&unit_, &lines, &line_count_) != 0 || dwarf_getsrcfiles(&unit_, &files_, nullptr) != 0)) {
    problem_ = "a line table of " + quote(file.path()) + " is damaged; install or build the file again";
  }
  // An assembler makes an entry for each alias of a function. The symbol table knows which of them is public.
  if (dwarf_srclang(&unit_) != DW_LANG_Mips_Assembler) scopes_.emplace(split_unit(file).value_or(unit_), file);
  untangled_ = untangled_lines(unit_, file, [&](uint64_t address) {
    std::vector<Dwarf_Die> chain = scopes_ ? scopes_->chain_at(address) : std::vector<Dwarf_Die>();
    int line = 0;
    if (!chain.empty()) dwarf_decl_line(chain.data(), &line);
    return line;
  });
}

std::optional<Dwarf_Die> UnitReader::split_unit(const ElfFile& file) {
  std::string_view name = text_of(unit_, DW_AT_dwo_name);
  if (name.empty()) name = text_of(unit_, DW_AT_GNU_dwo_name);
  if (name.empty()) return std::nullopt;

  // libdw opens these two places without looking, and would wait for ever on a FIFO.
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

std::vector<Frame> UnitReader::frames_at(uint64_t address) {
  std::vector<Dwarf_Die> chain = scopes_ ? scopes_->chain_at(address) : std::vector<Dwarf_Die>();
  std::vector<Frame> frames{place_of(address)};
  while (!chain.empty()) {
    Frame& frame = frames.back();
    frame.function = names_.function_name(chain.back());
    if (const auto linkage = DieNames::linkage_name(chain.back()); linkage != frame.function) {
      frame.linkage_name = linkage;
    }
    if (chain.size() > 1) frames.push_back(place_of_call(chain.back()));
    chain.pop_back();
  }
  return frames;
}

Frame UnitReader::place_of(uint64_t address) {
  if (untangled_) {
    auto at =
        std::partition_point(untangled_->begin(), untangled_->end(), [&](auto& r) { return r.address <= address; });
    if (at == untangled_->begin() || (--at)->is_end) return {};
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

}  // namespace hotseam::symbols
