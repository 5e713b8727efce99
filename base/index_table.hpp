#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace hotseam {

// A map from numbers to indexes, by open addressing. With the millions of entries of a large recording,
// std::unordered_map would take most of the time and the memory.
class IndexTable {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  uint32_t find(uint64_t key) const { return slots_[place_of(key)].index; }

  // The key's index, which is `index` if the key is new.
  uint32_t put(uint64_t key, uint32_t index) {
    Slot& slot = slots_[place_of(key)];
    if (slot.index != kNone) return slot.index;
    slot = {key, index};
    if (++size_ * 2 > slots_.size()) grow();
    return index;
  }

 private:
  struct [[gnu::packed]] Slot {
    uint64_t key = 0;
    uint32_t index = kNone;
  };

  size_t place_of(uint64_t key) const {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const uint64_t mixed = key * kGoldenRatio;
    size_t at = ((mixed ^ mixed >> 32) * kGoldenRatio) >> (64 - std::countr_zero(slots_.size()));
    while (slots_[at].index != kNone && slots_[at].key != key) at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (slot.index != kNone) slots_[place_of(slot.key)] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  size_t size_ = 0;
};

}  // namespace hotseam
