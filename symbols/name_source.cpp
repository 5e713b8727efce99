#include "symbols/name_source.hpp"

#include "base/text.hpp"
#include "symbols/elf/plt.hpp"

namespace hotseam::symbols {
namespace {

// The build-id identifies the binary's code, but does not show which symbols and DWARF are installed.
std::string stamp_of_files(const BinaryFiles& files) {
  return stamp_of(files.binary) + stamp_of(files.debug_file) + stamp_of(files.supplement);
}

// All addresses at which the file's symbols can make the answer change.
void add_symbol_edges(const ElfFile& file, std::vector<uint64_t>& edges) {
  for (const Section& section : file.sections()) {
    edges.push_back(section.header.sh_addr + section.header.sh_size);
    if (section.name != ".symtab" && section.name != ".dynsym") continue;
    for (ByteReader reader(section.bytes); reader.remaining() > 0;) {
      const auto symbol = reader.fixed<Elf64_Sym>();
      edges.insert(edges.end(), {symbol.st_value, symbol.st_value + std::max<uint64_t>(symbol.st_size, 1)});
    }
  }
  for (const PltStub& stub : find_plt_stubs(file)) edges.insert(edges.end(), {stub.address, stub.address + stub.size});
}

}  // namespace

NameSource::NameSource(const BinaryFiles& files, std::string_view build_id, CacheSettings cache,
                       Reallocate aranges_memory)
    : files_(files),
      cache_(std::move(cache)),
      aranges_memory_(aranges_memory),
      index_(cache_, build_id, stamp_of_files(files), files.dwarf != nullptr) {}

NameSource::~NameSource() {
  try {
    if (index_.has_unsaved()) static_cast<void>(index_.save());
  } catch (const std::exception&) {
    // Failing to save only costs time.
  }
}

DebugInfo& NameSource::dwarf() {
  if (!dwarf_) dwarf_.emplace(*files_.dwarf, files_.supplement, index_, cache_, aranges_memory_);
  return *dwarf_;
}

const SymbolTable& NameSource::symbols() {
  if (!symbols_) symbols_.emplace(files_.binary, files_.debug_file);
  return *symbols_;
}

void NameSource::disable_dwarf(const Error& why) {
  damage_ = "source lines or inlined functions are missing: " + why.message;
  index_.discard();
  dwarf_->source().keep_nothing_cached();
  dwarf_.reset();
}

std::vector<Answer> NameSource::answers_for(std::span<const uint64_t> addresses, std::vector<std::string>& problems,
                                            StepTimer& timer) {
  std::vector<Answer> answers(addresses.size());
  std::vector<size_t> positions;
  std::vector<uint64_t> unknown;
  for (size_t position = 0; position < addresses.size(); ++position) {
    if (files_.dwarf != nullptr && !files_.dwarf->is_code(addresses[position])) continue;
    if (auto known = index_.find(addresses[position])) {
      answers[position] = std::move(*known);
    } else {
      positions.push_back(position);
      unknown.push_back(addresses[position]);
    }
  }
  timer.end_step("read the index");
  if (unknown.empty()) return answers;
  if (files_.dwarf == nullptr) {
    damage_ = "source lines are missing: " + quote(index_.entry().path()) + " was damaged; run hotseam index again";
    return {};
  }
  auto decoded = dwarf().look_up(unknown, problems, timer);
  if (!decoded) {
    disable_dwarf(decoded.error());
    return {};
  }
  for (size_t i = 0; i < positions.size(); ++i) answers[positions[i]] = std::move((*decoded)[i]);
  return answers;
}

std::vector<std::vector<Frame>> NameSource::dwarf_frames(std::span<const uint64_t> addresses,
                                                         std::vector<std::string>& problems, StepTimer& timer) {
  std::vector<std::vector<Frame>> frames;
  for (Answer& answer : has_dwarf() ? answers_for(addresses, problems, timer) : std::vector<Answer>()) {
    if (!answer.problem.empty()) problems.push_back(std::move(answer.problem));
    frames.push_back(std::move(answer.frames));
  }
  frames.resize(addresses.size());
  if (!damage_.empty()) problems.push_back(damage_);
  return frames;
}

std::vector<Frame> NameSource::go_frames(uint64_t address) {
  if (!std::exchange(has_sought_go_table_, true) && files_.binary != nullptr) go_table_ = GoTable::of(*files_.binary);
  return go_table_ ? go_table_->frames_at(address) : std::vector<Frame>();
}

std::string NameSource::symbol_at(uint64_t address) {
  if (auto known = index_.find_in(SymbolIndex::kSymbols, address)) {
    // A whole index may have been made from a debug file alone, which lacks the PLT's stubs.
    std::string& name = known->frames.front().function;
    if (!name.empty() || index_.whole() == Whole::kNo) return std::move(name);
  }
  return symbols().symbol_at(address);
}

bool NameSource::has_symtab() const {
  const auto has_symtab_section = [](const ElfFile* file) {
    return file != nullptr && !file->section(".symtab").bytes.empty();
  };
  return has_symtab_section(files_.binary) || has_symtab_section(files_.debug_file);
}

void NameSource::save(StepTimer& timer) {
  // Each save rewrites the file, and a caller on a pipe may add one unit at a time.
  constexpr std::chrono::seconds kPause{2};
  if (!index_.has_unsaved() || std::chrono::steady_clock::now() < next_save_) return;
  timer.end_step(index_.save() ? "write the index" : "fail to write the index");
  next_save_ = std::chrono::steady_clock::now() + kPause;
}

UnitTable NameSource::table_of_symbols() {
  std::vector<uint64_t> edges;
  for (const ElfFile* file : {files_.binary, files_.debug_file}) {
    if (file != nullptr) add_symbol_edges(*file, edges);
  }
  std::sort(edges.begin(), edges.end());
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  UnitTableWriter table;
  std::unordered_map<uint64_t, uint64_t> scope_of_name{{0, 0}};
  for (const uint64_t edge : edges) {
    const auto [entry, is_new] = scope_of_name.try_emplace(table.add_string(symbols().symbol_at(edge)));
    if (is_new) entry->second = table.add_scope({.name = entry->first});
    table.add_row(edge, {.scope = entry->second});
  }
  return table.finish();
}

void NameSource::keep_symbols() {
  if (!symbols_ || !damage_.empty() || index_.has_table(SymbolIndex::kSymbols) || !index_.entry().prepare()) return;
  index_.add(SymbolIndex::kSymbols, table_of_symbols());
}

Result<std::string> NameSource::build_index(const Progress& progress, std::vector<std::string>& problems) {
  if (const Status prepared = index_.entry().prepare(); !prepared) return prepared.error();
  index_.verify();
  if (index_.whole() != Whole::kNo) return index_.entry().path();
  const size_t earlier_problems = problems.size();
  if (has_dwarf()) {
    // A whole index needs no inflated data.
    dwarf().source().save_nothing();
    if (const Status decoded = dwarf().decode_all(progress, problems); !decoded) disable_dwarf(decoded.error());
  }
  if (!damage_.empty()) return Error{damage_};
  if (!index_.has_table(SymbolIndex::kSymbols)) index_.add(SymbolIndex::kSymbols, table_of_symbols());
  if (dwarf_) dwarf_->source().keep_nothing_cached();
  dwarf_.reset();
  Whole whole = has_symtab() ? Whole::kNames : Whole::kNo;
  if (has_dwarf()) {
    const bool lacks_nothing =
        problems.size() == earlier_problems && !files_.lacks_supplement && index_.map().is_complete;
    whole = lacks_nothing ? Whole::kDwarf : Whole::kNo;
  }
  if (index_.has_unsaved() || whole != Whole::kNo) {
    if (const Status saved = index_.save(whole); !saved) return saved.error();
  }
  return index_.entry().path();
}

}  // namespace hotseam::symbols
