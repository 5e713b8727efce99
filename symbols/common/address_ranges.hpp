// Binary search among address ranges that may overlap, as those of units, functions and symbols all do.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace hotseam::symbols {

struct AddressSpan {
  uint64_t begin;
  uint64_t end;
};

template <class Value>
struct AddressRange {
  uint64_t begin;
  uint64_t end;
  Value value;
  uint64_t reach = 0;  // the highest end of this range and of those sorted before it
};

// The first index below `count` from which on `holds` is true, or `count`. For tables that have no iterators.
template <class Predicate>
uint64_t first_index_where(uint64_t count, Predicate holds) {
  uint64_t low = 0;
  while (low < count) {
    const uint64_t middle = low + (count - low) / 2;
    if (holds(middle)) {
      count = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// For sorted ranges whose ends have changed.
template <class Value>
void update_reach(std::span<AddressRange<Value>> sorted) {
  uint64_t reach = 0;
  for (auto& range : sorted) range.reach = reach = std::max(reach, range.end);
}

// Allocates nothing.
template <class Value>
void sort_ranges(std::span<AddressRange<Value>> ranges) {
  std::sort(ranges.begin(), ranges.end(), [](const auto& a, const auto& b) { return a.begin < b.begin; });
  update_reach(ranges);
}

// Of the sorted ranges that cover `address`, the one that is `better` than the others. Null if none does.
template <class Value, class Better>
const AddressRange<Value>* best_covering(std::span<const AddressRange<Value>> sorted, uint64_t address, Better better) {
  auto at = std::partition_point(sorted.begin(), sorted.end(), [&](const auto& r) { return r.begin <= address; });
  const AddressRange<Value>* best = nullptr;
  while (at != sorted.begin() && (--at)->reach > address) {
    if (at->end > address && (best == nullptr || better(*at, *best))) best = &*at;
  }
  return best;
}

}  // namespace hotseam::symbols
