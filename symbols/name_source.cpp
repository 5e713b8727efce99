#include "symbols/name_source.hpp"

#include "symbols/plt.hpp"

namespace hotseam::symbols {
namespace {

// The build-id stands for the binary's code, but not for how much of its symbols and DWARF is installed.
CacheEntry index_entry(const BinaryFiles& files, std::string_view build_id, const CacheSettings& cache) {
  return {cache, build_id, CacheEntry::Kind::kIndex,
          stamp_of(files.binary) + stamp_of(files.debug_file) + stamp_of(files.supplement)};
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
      index_(index_entry(files, build_id, cache_)) {}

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

void NameSource::give_up_dwarf(const Error& why) {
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
    if (!files_.dwarf->is_code(addresses[position])) continue;
    if (auto known = index_.find(addresses[position])) {
      answers[position] = std::move(*known);
    } else {
      positions.push_back(position);
      unknown.push_back(addresses[position]);
    }
  }
  timer.end_step("read the index");
  if (unknown.empty()) return answers;
  auto decoded = dwarf().look_up(unknown, problems, timer);
  if (!decoded) {
    give_up_dwarf(decoded.error());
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

std::string NameSource::symbol_at(uint64_t address) {
  if (!symbols_) {
    if (auto known = index_.find_in(SymbolIndex::kSymbols, address)) return std::move(known->frames.front().function);
  }
  return symbols().symbol_at(address);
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
  if (has_dwarf()) {
    // A whole index needs no inflated data.
    dwarf().source().save_nothing();
    if (const Status decoded = dwarf().decode_all(progress, problems); !decoded) give_up_dwarf(decoded.error());
  }
  if (!damage_.empty()) return Error{damage_};
  if (!index_.has_table(SymbolIndex::kSymbols)) index_.add(SymbolIndex::kSymbols, table_of_symbols());
  if (dwarf_) dwarf_->source().keep_nothing_cached();
  dwarf_.reset();
  if (index_.has_unsaved()) {
    if (const Status saved = index_.save(); !saved) return saved.error();
  }
  return index_.entry().path();
}

}  // namespace hotseam::symbols
