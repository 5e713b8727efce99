#include "symbols/dwarf_reader.hpp"

namespace hotseam::symbols {
namespace {

// libdw keeps each line table that it has read until the handle is closed, at some 60 bytes a row.
constexpr size_t kMostLinesKept = 200'000;

}  // namespace

DwarfReader::Session& DwarfReader::session() {
  if (!session_) {
    session_.emplace(Session{supplement_ != nullptr ? supplement_->open() : DwarfHandle(), image_.open()});
    Dwarf* dwarf = session_->handle.get();
    if (dwarf != nullptr && session_->supplement.get() != nullptr) dwarf_setalt(dwarf, session_->supplement.get());
  }
  return *session_;
}

bool DwarfReader::scan_units(const RangeVisitor& visit) {
  Dwarf* dwarf = session().handle.get();
  for (Dwarf_Off offset = 0, next = 0;; offset = next) {
    size_t header_size = 0;
    const int status = dwarf_nextcu(dwarf, offset, &next, &header_size, nullptr, nullptr, nullptr);
    if (status != 0) return status > 0;
    Dwarf_Die unit;
    if (next <= offset || dwarf_offdie(dwarf, offset + header_size, &unit) == nullptr) return false;
    for_each_range(unit, [&](uint64_t begin, uint64_t end) { visit(begin, end, offset); });
  }
}

UnitReader* DwarfReader::unit_at(uint64_t offset) {
  if (const auto known = session().units.find(offset); known != session_->units.end()) return &known->second;
  if (session_->line_count > kMostLinesKept) session_.reset();

  Dwarf* dwarf = session().handle.get();
  Dwarf_Off next = 0;
  size_t header_size = 0;
  Dwarf_Die die;
  if (dwarf_nextcu(dwarf, offset, &next, &header_size, nullptr, nullptr, nullptr) != 0 ||
      dwarf_offdie(dwarf, offset + header_size, &die) == nullptr) {
    return nullptr;
  }
  const int tag = dwarf_tag(&die);
  if (tag != DW_TAG_compile_unit && tag != DW_TAG_skeleton_unit && tag != DW_TAG_partial_unit) return nullptr;
  UnitReader& unit = session_->units.try_emplace(offset, die, image_.file()).first->second;
  session_->line_count += unit.line_count();
  return &unit;
}

}  // namespace hotseam::symbols
