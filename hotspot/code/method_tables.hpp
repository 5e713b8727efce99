// A method's tables of local variables and exception handlers, and the types in its constant pool.
#pragma once

#include <bit>

#include "hotspot/layout/value_layout.hpp"

namespace hotseam::hotspot {

struct Variable {
  TextRef name;  // empty if the table has none
  char type = 0;
};

struct ExceptionHandler {
  uint16_t covers_from = 0;
  uint16_t bci = 0;
};

// The caller checks `in` after use.
template <Memory M>
class MethodTables {
 public:
  MethodTables(Reads<M>& in, const ValueLayout& layout, Address method)
      : in_(in),
        at_(layout),
        const_method_(in.word(method + layout.vm.method.const_method)),
        pool_(in.word(const_method_ + layout.vm.method.constants)) {
    // The tables lie backwards from the end, each with its length after it.
    const ValueLayout::Tables& has = layout.tables;
    const uint16_t flags = in.u16(const_method_ + layout.vm.method.flags);
    Address end = const_method_ + in.u32(const_method_ + has.size_in_words) * kWord;
    end -= std::popcount<uint16_t>(flags & has.annotations) * kWord;
    if ((flags & has.generic_signature) != 0) end -= 2;
    const auto take = [&](uint16_t flag, Address entry_size) {
      if ((flags & flag) == 0) return Table{};
      const uint16_t length = in.u16(end - 2);
      end -= 2 + length * entry_size;
      return Table{end, length};
    };
    take(has.parameters, 4);
    take(has.checked_exceptions, 2);
    handlers_ = take(has.handlers, kHandlerSize);
    variables_ = take(has.variables, kVariableSize);
    if (end < bytecodes().end) in.fail();
  }

  AddressRange bytecodes() const {
    const Address start = const_method_ + at_.vm.method.bytecodes;
    return {start, start + in_.u16(const_method_ + at_.vm.method.code_size)};
  }
  uint16_t max_locals() const { return in_.u16(const_method_ + at_.tables.max_locals); }
  uint16_t parameter_slots() const { return in_.u16(const_method_ + at_.tables.parameter_slots); }
  TextRef signature() const { return symbol(in_.u16(const_method_ + at_.vm.method.signature_index)); }

  Variable variable(uint32_t slot, uint32_t bci) const {
    for (uint32_t i = 0; i < variables_.length && in_.ok(); ++i) {
      // Start, length, name, descriptor, generic signature, slot.
      const Address entry = variables_.start + i * kVariableSize;
      if (in_.u16(entry + 10) != slot || bci - in_.u16(entry) >= in_.u16(entry + 2)) continue;
      const Variable found{symbol(in_.u16(entry + 4)), in_.template get<char>(symbol(in_.u16(entry + 6)).address)};
      if (in_.ok()) return found;
    }
    return {};
  }

  uint32_t handler_count() const { return handlers_.length; }
  ExceptionHandler handler(uint32_t index) const {
    const Address entry = handlers_.start + index * kHandlerSize;
    return {in_.u16(entry), in_.u16(entry + 4)};
  }

  // As in the class file: 3 for an int, 4 for a float, and so on.
  uint8_t tag(uint32_t index) const {
    constexpr Address kFirstTag = 4;
    if (index == 0 || index >= in_.u32(pool_ + at_.vm.method.pool_length)) in_.fail();
    return in_.ok() ? in_.u8(in_.word(pool_ + at_.pool.tags) + kFirstTag + index) : 0;
  }

  // These take a bytecode's operand, and give the descriptor of what it names.
  TextRef field_descriptor(uint32_t operand) const { return descriptor(at_.pool.fields, operand); }
  TextRef method_descriptor(uint32_t operand) const { return descriptor(at_.pool.methods, operand); }
  TextRef call_site_descriptor(int32_t operand) const {
    // Before JDK 23 its bits are inverted.
    return descriptor(at_.pool.call_sites, operand < 0 ? ~operand : operand);
  }

 private:
  static constexpr Address kHandlerSize = 8;
  static constexpr Address kVariableSize = 12;
  enum Tag : uint8_t { kUtf8 = 1, kField = 9, kInterfaceMethod = 11, kNameAndType = 12, kCallSite = 18 };

  struct Table {
    Address start = 0;
    uint16_t length = 0;
  };

  Address entry(uint32_t index) const { return pool_ + at_.vm.method.pool_entries + index * kWord; }

  TextRef symbol(uint32_t index) const {
    if (tag(index) != kUtf8) in_.fail();
    if (!in_.ok()) return {};
    const Address address = in_.word(entry(index));
    return {address + at_.vm.method.symbol_body, in_.u16(address + at_.vm.method.symbol_length)};
  }

  TextRef descriptor(const ValueLayout::CacheEntries& entries, uint32_t index) const {
    const Address cache = in_.word(pool_ + at_.pool.cache);
    const Address array = entries.array == kAbsent ? cache : in_.word(cache + entries.array);
    const uint16_t member = in_.u16(array + entries.first + Address{index} * entries.size + entries.pool_index);
    const uint8_t kind = tag(member);
    if ((kind < kField || kind > kInterfaceMethod) && kind != kCallSite) in_.fail();
    // Both entries are pairs of indexes, and the second leads on.
    const uint16_t name_and_type = in_.u16(entry(member) + 2);
    if (tag(name_and_type) != kNameAndType) in_.fail();
    return symbol(in_.u16(entry(name_and_type) + 2));
  }

  Reads<M>& in_;
  const ValueLayout& at_;
  Address const_method_;
  Address pool_;
  Table handlers_;
  Table variables_;
};

}  // namespace hotseam::hotspot
