#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <vector>

namespace hotseam {

// Sorts by the number key_of(value), and keeps equal ones in their order. It is for tables of a million values.
template <class T, class Key>
void radix_sort(std::vector<T>& values, Key key_of) {
  constexpr int kDigitBits = 12;
  constexpr uint64_t kDigitMask = (1 << kDigitBits) - 1;
  uint64_t differing = 0;
  for (const T& value : values) differing |= key_of(value) ^ key_of(values.front());
  std::vector<T> sorted;
  for (int shift = 0; differing != 0; differing &= ~(kDigitMask << shift)) {
    shift = std::countr_zero(differing);
    const auto digit_of = [&](const T& value) { return uint64_t{key_of(value)} >> shift & kDigitMask; };
    std::array<uint32_t, kDigitMask + 1> next{};
    for (const T& value : values) ++next[digit_of(value)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    sorted.resize(values.size());
    for (const T& value : values) sorted[next[digit_of(value)]++] = value;
    values.swap(sorted);
  }
}

}  // namespace hotseam
