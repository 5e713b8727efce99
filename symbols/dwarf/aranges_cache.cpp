#include "symbols/dwarf/aranges_cache.hpp"

#include "base/byte_reader.hpp"

namespace hotseam::symbols {
namespace {

constexpr size_t kFirstCapacity = 64;
constexpr size_t kTupleSize = 16;

void scan_set(ByteReader set, bool is_dwarf64, const RangeVisitor& visit) {
  const auto version = set.fixed<uint16_t>();
  const uint64_t unit = is_dwarf64 ? set.fixed<uint64_t>() : set.fixed<uint32_t>();
  const auto address_size = set.fixed<uint8_t>();
  const auto segment_size = set.fixed<uint8_t>();
  if (version != 2 || address_size != 8 || segment_size != 0) return;
  set.bytes(is_dwarf64 ? 8 : 4);  // pads the header to a multiple of kTupleSize
  // A pair of zeros should end the set, but linkers also leave such pairs for code that they dropped.
  while (set.remaining() >= kTupleSize) {
    const auto begin = set.fixed<uint64_t>();
    const uint64_t end = begin + set.fixed<uint64_t>();
    if (begin < end) visit(begin, end, unit);
  }
}

}  // namespace

void scan_aranges(std::string_view section, const RangeVisitor& visit) {
  ByteReader reader(section);
  while (reader.remaining() > 0) {
    uint64_t length = reader.fixed<uint32_t>();
    const bool is_dwarf64 = length == kDwarf64Mark;
    if (is_dwarf64) length = reader.fixed<uint64_t>();
    scan_set(ByteReader(reader.bytes(length)), is_dwarf64, visit);
  }
}

std::optional<uint64_t> ArangesCache::find_unit(uint64_t address) {
  if (state_ == State::kNotBuilt) build();
  if (state_ == State::kFailed) return find_by_scan(address);
  const Entry* entry = best_covering<uint64_t>({entries_.get(), count_}, address,
                                               [](const Entry& a, const Entry& b) { return a.value < b.value; });
  if (entry == nullptr) return std::nullopt;
  return entry->value;
}

void ArangesCache::build() {
  bool whole = true;
  scan_([&](uint64_t begin, uint64_t end, uint64_t unit) { whole = whole && add_entry({begin, end, unit}); });
  if (!whole) {
    entries_.reset();
    count_ = capacity_ = 0;
  }
  sort_ranges<uint64_t>({entries_.get(), count_});
  state_ = whole ? State::kBuilt : State::kFailed;
}

bool ArangesCache::add_entry(const Entry& entry) {
  if (count_ == capacity_) {
    const size_t capacity = std::max(capacity_ * 2, kFirstCapacity);
    Entry* old = entries_.release();
    auto* grown = static_cast<Entry*>(reallocate_(old, capacity * sizeof(Entry)));
    entries_.reset(grown != nullptr ? grown : old);
    if (grown == nullptr) return false;
    capacity_ = capacity;
  }
  entries_.get()[count_++] = entry;
  return true;
}

std::optional<uint64_t> ArangesCache::find_by_scan(uint64_t address) const {
  std::optional<uint64_t> found;
  scan_([&](uint64_t begin, uint64_t end, uint64_t unit) {
    if (begin <= address && address < end && (!found || unit < *found)) found = unit;
  });
  return found;
}

}  // namespace hotseam::symbols
