// The names and types in a class's constant pool.
#pragma once

#include "hotspot/layout/value_layout.hpp"

namespace hotseam::hotspot {

struct MemberNames {
  TextRef class_name;
  TextRef name;
};

// The caller checks `in` after use.
template <Memory M>
class ConstantPoolView {
 public:
  ConstantPoolView(Reads<M>& in, const ValueLayout& layout, Address pool) : in_(in), at_(layout), pool_(pool) {}

  uint32_t length() const { return in_.u32(pool_ + at_.vm.method.pool_length); }

  // As in the class file: 3 for an int, 4 for a float, and so on.
  uint8_t tag(uint32_t index) const {
    constexpr Address kFirstTag = 4;
    if (index == 0 || index >= length()) in_.fail();
    return in_.ok() ? in_.u8(in_.word(pool_ + at_.pool.tags) + kFirstTag + index) : 0;
  }
  bool is_method(uint32_t index) const { return tag(index) == kMethod || tag(index) == kInterfaceMethod; }

  // A member's entry and that of its name and type are both pairs of indexes.
  MemberNames names_at(uint32_t member) const {
    return {class_name(in_.u16(entry(member))), symbol(in_.u16(name_and_type(member)))};
  }

  // These take a bytecode's operand, and tell of what it names.
  MemberNames method_names(uint32_t operand) const { return names_at(member_at(at_.pool.methods, operand)); }
  TextRef field_descriptor(uint32_t operand) const { return descriptor(at_.pool.fields, operand); }
  TextRef method_descriptor(uint32_t operand) const { return descriptor(at_.pool.methods, operand); }
  TextRef call_site_descriptor(int32_t operand) const {
    // Before JDK 23 its bits are inverted.
    return descriptor(at_.pool.call_sites, operand < 0 ? ~operand : operand);
  }

 protected:
  TextRef symbol(uint32_t index) const {
    if (tag(index) != kUtf8) in_.fail();
    return in_.ok() ? text_of(in_.word(entry(index))) : TextRef{};
  }

  Reads<M>& in_;
  const ValueLayout& at_;

 private:
  enum Tag : uint8_t { kUtf8 = 1, kField = 9, kMethod = 10, kInterfaceMethod = 11, kNameAndType = 12, kCallSite = 18 };

  Address entry(uint32_t index) const { return pool_ + at_.vm.method.pool_entries + index * kWord; }

  TextRef text_of(Address address) const {
    return {address + at_.vm.method.symbol_body, in_.u16(address + at_.vm.method.symbol_length)};
  }

  // JDK 8 and 9 have the class there, or its name with the lowest bit set. Later ones have the index of the name.
  TextRef class_name(uint32_t index) const {
    if (at_.pool.classes_are_apart) return symbol(in_.u16(entry(index) + 2));
    const Address slot = in_.word(entry(index));
    return text_of((slot & 1) != 0 ? slot - 1 : in_.word(slot + at_.vm.method.class_name));
  }

  uint16_t member_at(const ValueLayout::CacheEntries& entries, uint32_t index) const {
    const Address cache = in_.word(pool_ + at_.pool.cache);
    const Address array = entries.array == kAbsent ? cache : in_.word(cache + entries.array);
    const uint16_t member = in_.u16(array + entries.first + Address{index} * entries.size + entries.pool_index);
    const uint8_t kind = tag(member);
    if ((kind < kField || kind > kInterfaceMethod) && kind != kCallSite) in_.fail();
    return member;
  }

  Address name_and_type(uint32_t member) const {
    const uint16_t index = in_.u16(entry(member) + 2);
    if (tag(index) != kNameAndType) in_.fail();
    return entry(index);
  }

  TextRef descriptor(const ValueLayout::CacheEntries& entries, uint32_t index) const {
    return symbol(in_.u16(name_and_type(member_at(entries, index)) + 2));
  }

  Address pool_;
};

}  // namespace hotseam::hotspot
