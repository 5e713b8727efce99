#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace hotseam {

// A set of numbers below a limit, at a bit for each. A table by rank has entries only for the members, and unlike a
// hash table this stays in the processor's cache.
class NumberSet {
 public:
  explicit NumberSet(size_t limit) : words_(limit / kBits + 1) {}

  void add(uint32_t number) { words_[number / kBits] |= uint64_t{1} << number % kBits; }
  // Up to `end`, which is left out.
  void add_range(uint32_t first, uint32_t end) {
    for (size_t at = first, count = 0; at < end; at += count) {
      count = std::min(end - at, kBits - at % kBits);
      words_[at / kBits] |= UINT64_MAX >> (kBits - count) << at % kBits;
    }
  }
  bool has(uint32_t number) const { return (words_[number / kBits] >> number % kBits & 1) != 0; }

  [[gnu::always_inline]] void fetch_ahead(uint32_t number) const {
    __builtin_prefetch(&words_[number / kBits]);
    if (!ranks_.empty()) __builtin_prefetch(&ranks_[number / kBits]);
  }

  // From the largest down. `visit` may add smaller numbers, which are then visited too.
  template <class Visit>
  void for_each_falling(Visit visit) const {
    for (size_t word = words_.size(); word-- > 0;) {
      for (uint64_t left = words_[word]; left != 0;) {
        const int bit = std::bit_width(left) - 1;
        visit(static_cast<uint32_t>(word * kBits + bit));
        left = words_[word] & ((uint64_t{1} << bit) - 1);
      }
    }
  }

  // Gives the number of members. It must come after the last `add`, and before `rank_of`.
  uint32_t rank_all() {
    uint32_t count = 0;
    ranks_.reserve(words_.size());
    for (const uint64_t word : words_) {
      ranks_.push_back(count);
      count += std::popcount(word);
    }
    return count;
  }

  // How many members are smaller.
  uint32_t rank_of(uint32_t number) const {
    return ranks_[number / kBits] + std::popcount(words_[number / kBits] & ((uint64_t{1} << number % kBits) - 1));
  }

 private:
  static constexpr size_t kBits = 64;

  std::vector<uint64_t> words_;
  std::vector<uint32_t> ranks_;
};

// A number for each member of a set.
class NumberMap {
 public:
  explicit NumberMap(NumberSet members) : members_(std::move(members)), values_(members_.rank_all()) {}

  const NumberSet& members() const { return members_; }
  uint32_t of(uint32_t member) const { return values_[members_.rank_of(member)]; }
  void set_if_member(uint32_t number, uint32_t value) {
    if (members_.has(number)) values_[members_.rank_of(number)] = value;
  }

 private:
  NumberSet members_;
  std::vector<uint32_t> values_;
};

}  // namespace hotseam
