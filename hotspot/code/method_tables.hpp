// A method's tables of local variables and exception handlers, and the types in its constant pool.
#pragma once

#include <bit>

#include "hotspot/code/constant_pool.hpp"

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
class MethodTables : public ConstantPoolView<M> {
 public:
  MethodTables(Reads<M>& in, const ValueLayout& layout, Address method)
      : ConstantPoolView<M>(in, layout,
                            in.word(in.word(method + layout.vm.method.const_method) + layout.vm.method.constants)),
        const_method_(in.word(method + layout.vm.method.const_method)) {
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

 private:
  using ConstantPoolView<M>::in_;
  using ConstantPoolView<M>::at_;
  using ConstantPoolView<M>::symbol;

  static constexpr Address kHandlerSize = 8;
  static constexpr Address kVariableSize = 12;

  struct Table {
    Address start = 0;
    uint16_t length = 0;
  };

  Address const_method_;
  Table handlers_;
  Table variables_;
};

}  // namespace hotseam::hotspot
