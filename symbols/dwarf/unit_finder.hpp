#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "symbols/dwarf/aranges_cache.hpp"
#include "symbols/dwarf/die.hpp"
#include "symbols/elf/elf_file.hpp"
#include "symbols/index/index_file.hpp"

namespace hotseam::symbols {

// Finds the unit that describes an address. .debug_aranges is small and is asked first. clang writes none, so the
// units that it does not list have to give their ranges themselves.
class UnitFinder {
 public:
  // `file` must outlive it.
  UnitFinder(const ElfFile& file, std::string aranges, Reallocate memory);
  UnitFinder(const UnitFinder&) = delete;
  UnitFinder& operator=(const UnitFinder&) = delete;

  bool is_listed(uint64_t unit) const { return listed_units_.contains(unit); }
  void add_unlisted(uint64_t unit, Dwarf_Die die);
  // From now on find_unit() also asks those that were added.
  void end_unlisted() { knows_unlisted_ = true; }
  bool knows_unlisted() const { return knows_unlisted_; }
  bool has_unlisted_code() const { return !unlisted_.empty(); }

  std::optional<uint64_t> find_unit(uint64_t address);
  // The answers of find_unit() for all addresses.
  std::vector<Run<1>> runs();
  bool lacks_memory() const;

 private:
  void scan_listed(const RangeVisitor& visit) const;
  void scan_unlisted(const RangeVisitor& visit) const;

  const ElfFile& file_;
  std::string aranges_;
  std::unordered_set<uint64_t> listed_units_;
  std::vector<AddressRange<uint64_t>> unlisted_;
  bool knows_unlisted_ = false;
  ArangesCache listed_cache_;
  ArangesCache unlisted_cache_;
};

}  // namespace hotseam::symbols
