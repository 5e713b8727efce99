#include "symbols/index/symbol_index.hpp"

namespace hotseam::symbols {
namespace {

CacheEntry whole_entry(const CacheSettings& cache, std::string_view build_id, Whole whole) {
  return {cache, build_id, CacheEntry::Kind::kIndex, whole == Whole::kDwarf ? " all DWARF" : " all names"};
}

}  // namespace

Whole whole_index_of(const CacheSettings& cache, std::string_view build_id) {
  for (const Whole whole : {Whole::kDwarf, Whole::kNames}) {
    if (whole_entry(cache, build_id, whole).load()) return whole;
  }
  return Whole::kNo;
}

SymbolIndex::SymbolIndex(CacheSettings cache, std::string_view build_id, std::string_view files_stamp,
                         bool files_have_dwarf)
    : cache_(std::move(cache)),
      build_id_(build_id),
      files_have_dwarf_(files_have_dwarf),
      entry_(cache_, build_id, CacheEntry::Kind::kIndex, files_stamp) {
  load();
}

void SymbolIndex::load() {
  stored_.reset();
  // They are one file, which has one of these stamps.
  for (const Whole whole : {Whole::kDwarf, Whole::kNames, Whole::kNo}) {
    if (whole == Whole::kNames && files_have_dwarf_) continue;
    whole_ = whole;
    contents_ = (whole == Whole::kNo ? entry_ : whole_entry(cache_, build_id_, whole)).load();
    if (contents_) break;
  }
  if (contents_) stored_.emplace(contents_->bytes);
}

bool SymbolIndex::check_stored() {
  if (stored_ && !stored_->ok()) {
    stored_.reset();
    contents_.reset();
    entry_.remove();
  }
  return stored_.has_value();
}

std::optional<Answer> SymbolIndex::find(uint64_t address) {
  uint64_t unit = 0;
  bool is_complete = map_.is_complete;
  if (is_complete || !map_.runs.empty()) {
    unit = map_.at(address);
  } else if (stored_) {
    unit = stored_->map_at(address);
    is_complete = stored_->map_is_complete();
    if (!check_stored()) return std::nullopt;
  }
  if (unit != 0) return find_in(unit - 1, address);
  return is_complete ? std::optional(Answer{}) : std::nullopt;
}

std::optional<Answer> SymbolIndex::find_in(uint64_t unit, uint64_t address) {
  if (const auto own = tables_.find(unit); own != tables_.end()) {
    const UnitTable& table = own->second;
    CheckedBytes bytes(table.body);
    Answer answer =
        read_unit_table(bytes, 0, address, [&](uint64_t number) -> std::string_view { return table.strings[number]; });
    answer.problem = table.problem;
    return answer;
  }
  if (!stored_) return std::nullopt;
  auto answer = stored_->answer(unit, address);
  return check_stored() ? std::move(answer) : std::nullopt;
}

bool SymbolIndex::has_table(uint64_t unit) {
  return tables_.contains(unit) || (stored_ && stored_->has_table(unit) && check_stored());
}

const UnitMap& SymbolIndex::map() {
  if (stored_ && !map_.is_complete && (map_.runs.empty() || stored_->map_is_complete())) {
    UnitMap map = stored_->map();
    if (check_stored()) map_ = std::move(map);
  }
  return map_;
}

void SymbolIndex::set_map(UnitMap map) {
  map_ = std::move(map);
  has_unsaved_ = true;
}

void SymbolIndex::add(uint64_t unit, UnitTable table) {
  has_unsaved_ = has_unsaved_ || table.problem.empty();
  tables_[unit] = std::move(table);
}

void SymbolIndex::verify() {
  if (contents_) contents_->bytes.read_all();
  check_stored();
}

// There is no lock, which a stopped process could hold. If two save at the same moment, both files are whole, and the
// units that only the first had are decoded again some day.
Status SymbolIndex::save(Whole whole) {
  has_unsaved_ = false;
  if (Status prepared = entry_.prepare(); !prepared) return prepared;
  map();
  load();
  whole = std::max(whole, this->whole());
  const UnitMap& fullest = map();
  const auto bytes = IndexFile::encode(fullest, tables_, stored_ ? &*stored_ : nullptr);
  if (!bytes) return bytes.error();
  return (whole == Whole::kNo ? entry_ : whole_entry(cache_, build_id_, whole)).save(*bytes);
}

void SymbolIndex::discard() {
  stored_.reset();
  contents_.reset();
  entry_.remove();
  map_ = {};
  tables_.clear();
  has_unsaved_ = false;
}

}  // namespace hotseam::symbols
