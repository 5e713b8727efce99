#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "symbols/common/address_ranges.hpp"

namespace hotseam::symbols {

// In place of a length of 32 bits, it says that one of 64 follows.
constexpr uint32_t kDwarf64Mark = 0xffffffff;

// Takes the addresses [begin, end) and the offset in .debug_info of the unit that describes them.
using RangeVisitor = std::function<void(uint64_t begin, uint64_t end, uint64_t unit)>;
// Visits the same ranges each time it is called.
using RangeScan = std::function<void(const RangeVisitor&)>;
// Behaves as realloc, and may fail as that does.
using Reallocate = void* (*)(void* memory, size_t size);

// Visits the ranges of a .debug_aranges section. A set that cannot be read is skipped.
void scan_aranges(std::string_view section, const RangeVisitor& visit);

// Maps an address to its unit. The first look-up scans the ranges into a sorted table, and later ones search that.
// If the table cannot be built, each look-up scans, and gives the same answer. Not thread-safe.
class ArangesCache {
 public:
  enum class State { kNotBuilt, kBuilt, kFailed };

  explicit ArangesCache(RangeScan scan, Reallocate reallocate = &std::realloc)
      : scan_(std::move(scan)), reallocate_(reallocate) {}

  // Of several units that claim the address, the first in the file: the linker keeps the first copy of shared code.
  std::optional<uint64_t> find_unit(uint64_t address);

  State state() const { return state_; }

 private:
  using Entry = AddressRange<uint64_t>;

  void build();
  bool add_entry(const Entry& entry);
  std::optional<uint64_t> find_by_scan(uint64_t address) const;

  RangeScan scan_;
  Reallocate reallocate_;
  State state_ = State::kNotBuilt;
  std::unique_ptr<Entry, decltype(&std::free)> entries_{nullptr, &std::free};
  size_t count_ = 0;
  size_t capacity_ = 0;
};

}  // namespace hotseam::symbols
