// Follows a reference to where its object is now, without the collector's barriers, which may lock or allocate. A
// collector that moves the object at that very moment gives a wrong address, so the caller checks what it finds there.
#pragma once

#include <array>
#include <bit>

#include "hotspot/layout/vm_layout.hpp"

namespace hotseam::hotspot {

struct ReferenceLayout {
  enum class Collector : uint8_t { updates_at_once, shenandoah, zgc, generational_zgc };

  Collector collector = Collector::updates_at_once;
  bool is_compressed = false;
  Address narrow_base = 0;
  uint32_t narrow_shift = 0;

  struct Zgc {
    Address offset_mask = 0;
    Address good_mask = 0;  // points to the value
    // For each 2 MB of the heap, the record of where its objects have gone, or null. The young generation's is first.
    std::array<Address, 2> forwardings{};
    Offset page_start = 0;  // from here in such a record
    Offset alignment_shift = 0;
    Offset entry_count = 0;
    Offset entries = 0;
  } zgc;
};

template <Memory M>
class References {
 public:
  References(Reads<M>& in, const ReferenceLayout& layout) : in_(in), layout_(layout) {}

  // Each of these gives 0 for null.
  Address in_field(Address field) const {
    if (!layout_.is_compressed) return in_handle(field);
    const Address narrow = in_.u32(field);
    return narrow == 0 ? 0 : current(layout_.narrow_base + (narrow << layout_.narrow_shift));
  }

  Address in_handle(Address handle) const {
    const Address pointer = in_.word(handle);
    return layout_.collector == Collector::generational_zgc ? without_colour(pointer) : current(pointer);
  }

  // For a reference on a stack, which generational ZGC does not colour.
  Address current(Address pointer) const {
    constexpr Address kForwarded = 3;
    if (pointer == 0) return 0;
    if (layout_.collector == Collector::shenandoah) {
      const Address mark = in_.word(pointer);
      return (mark & kForwarded) == kForwarded ? mark & ~kForwarded : pointer;
    }
    if (layout_.collector != Collector::zgc) return pointer;
    // Above the offset come two marks and a bit for a pointer that is up to date.
    const Address remapped = (layout_.zgc.offset_mask + 1) << 2;
    if ((pointer & (remapped | in_.word(layout_.zgc.good_mask))) != 0) return pointer;
    return forwarded(pointer, forwarding_of(pointer, 0));
  }

 private:
  using Collector = ReferenceLayout::Collector;

  // One of four bits below the address tells how far to shift. Its number has a bit for each generation, which flips
  // when that one starts to move objects.
  Address without_colour(Address pointer) const {
    constexpr int kFirstBit = 12;
    constexpr Address kRemembered = 0x30;
    // On aarch64 the four bits are inverted, and the shift is fixed.
    const Address colour = pointer >> kFirstBit & 15;
    const bool is_fixed = (colour & (colour - 1)) != 0;
    const auto colour_of = [&](Address bits) {
      return std::countr_zero((is_fixed ? ~bits : bits) >> kFirstBit & 15) % 4;
    };
    if (pointer >> (kFirstBit + 4) == 0) return 0;
    const Address address = pointer >> (kFirstBit + 1 + (is_fixed ? 3 : colour_of(pointer)));
    const int outdated = colour_of(pointer) ^ colour_of(in_.word(layout_.zgc.good_mask));
    const bool may_be_young = outdated == 1 || (outdated == 3 && (pointer & kRemembered) != kRemembered);
    Address forwarding = may_be_young ? forwarding_of(address, 0) : 0;
    if (forwarding == 0 && outdated >= 2) forwarding = forwarding_of(address, 1);
    return forwarded(address, forwarding);
  }

  Address forwarding_of(Address address, size_t generation) const {
    constexpr int kGranuleBits = 21;
    const Address table = layout_.zgc.forwardings[generation];
    return table == 0 ? 0 : in_.word(table + ((address & layout_.zgc.offset_mask) >> kGranuleBits) * kWord);
  }

  // An open hash table. An entry has 1 bit for being in use, 45 for the new offset and 18 for the old place in the
  // page.
  Address forwarded(Address address, Address forwarding) const {
    constexpr int kMostProbes = 512;
    if (forwarding == 0) return address;
    const ReferenceLayout::Zgc& zgc = layout_.zgc;
    const Address place = ((address & zgc.offset_mask) - in_.word(forwarding + zgc.page_start)) >>
                          in_.word(forwarding + zgc.alignment_shift) % 64;
    const Address mask = in_.word(forwarding + zgc.entry_count) - 1;
    for (Address i = 0, start = zgc_hash(static_cast<uint32_t>(place)); i < kMostProbes; ++i) {
      const uint64_t entry = in_.word(forwarding + zgc.entries + ((start + i) & mask) * kWord);
      if (entry % 2 == 0) return address;  // it has not moved yet
      if (entry >> 46 == place) return (address & ~zgc.offset_mask) | (entry >> 1 & zgc.offset_mask);
    }
    in_.fail();
    return 0;
  }

  // Thomas Wang's 32-bit hash.
  static uint32_t zgc_hash(uint32_t key) {
    key = key * 32767 - 1;
    key = (key ^ key >> 12) * 5;
    key = (key ^ key >> 4) * 2057;
    return key ^ key >> 16;
  }

  Reads<M>& in_;
  const ReferenceLayout& layout_;
};

}  // namespace hotseam::hotspot
