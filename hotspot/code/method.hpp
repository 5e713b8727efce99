#pragma once

#include "hotspot/layout/unsigned5.hpp"

namespace hotseam::hotspot {

struct MethodNames {
  TextRef class_name;
  TextRef name;
  TextRef signature;
  TextRef source_file;
};

// A Method in the JVM's metaspace, or what only looks like one.
template <Memory M>
class MethodView {
 public:
  MethodView(const M& memory, const VmLayout& layout, Address method)
      : memory_(memory), layout_(layout.method), excluded_bytes_(layout.excluded_bytes), address_(method) {
    Reads in(memory);
    if (method % kWord != 0) return;
    const_method_ = in.word(method + layout_.const_method);
    if (const_method_ % kWord != 0) return;
    pool_ = in.word(const_method_ + layout_.constants);
    code_size_ = in.u16(const_method_ + layout_.code_size);
    if (pool_ % kWord != 0) return;
    holder_ = in.word(pool_ + layout_.pool_holder);
    const TextRef name = symbol_in_pool(in, in.u16(const_method_ + layout_.name_index));
    const TextRef class_name = symbol(in, in.word(holder_ + layout_.class_name));
    if (!in.ok() || name.size == 0 || class_name.size == 0) return;

    const uint64_t shape = uint64_t{code_size_} << 16 | in.u16(const_method_ + layout_.signature_index);
    // The start of the line table tells a class from an edited version of itself.
    const bool has_lines = (in.u16(const_method_ + layout_.flags) & layout_.has_line_table) != 0;
    const uint64_t lines = has_lines ? unwind::read_word(memory, bytecodes().end).value_or(0) & 0xffffffff : 0;
    const uint64_t hash = in.hash(in.hash(mix(mix(const_method_, shape), lines), name), class_name);
    if (in.ok()) fingerprint_ = hash | 1;
  }

  bool valid() const { return fingerprint_ != 0; }
  Address address() const { return address_; }
  // An unloaded class's memory is used again at once, so an address alone does not identify a method.
  uint64_t fingerprint() const { return fingerprint_; }
  bool is_native() const { return code_size_ == 0; }
  AddressRange bytecodes() const {
    return {const_method_ + layout_.bytecodes, const_method_ + layout_.bytecodes + code_size_};
  }

  std::optional<MethodNames> names() const {
    Reads in(memory_);
    const Address file_holder = layout_.source_file_in_class ? holder_ : pool_;
    const uint16_t source_file =
        layout_.source_file_index != kAbsent ? in.u16(file_holder + layout_.source_file_index) : 0;
    const MethodNames names{
        symbol(in, in.word(holder_ + layout_.class_name)),
        symbol_in_pool(in, in.u16(const_method_ + layout_.name_index)),
        symbol_in_pool(in, in.u16(const_method_ + layout_.signature_index)),
        source_file != 0 && source_file < pool_length(in) ? symbol_in_pool(in, source_file) : TextRef{}};
    return in.u8(names.signature.address) == '(' && in.ok() ? std::optional(names) : std::nullopt;
  }

  // 0 if the class was compiled without line numbers. Empty if they cannot be read.
  std::optional<uint32_t> line_at(int32_t bci) const {
    constexpr int kMostEntries = 1 << 16;
    constexpr uint8_t kLongEntry = 0xff;
    Reads in(memory_);
    if (bci < 0 || (in.u16(const_method_ + layout_.flags) & layout_.has_line_table) == 0) {
      return in.ok() ? std::optional(0U) : std::nullopt;
    }

    // Each entry adds to a bci and a line, and they need not be in order. Among those that start at the same bci, the
    // JVM's stack traces take the first for that very bci, and the last for those after it.
    Unsigned5Stream table(in, bytecodes().end, excluded_bytes_);
    const auto wanted = static_cast<uint32_t>(bci);
    uint32_t start = 0;
    uint32_t line = 0;
    uint32_t best_start = 0;
    uint32_t best_line = 0;
    for (int i = 0; i < kMostEntries && in.ok(); ++i) {
      const uint8_t entry = table.byte();
      if (entry == 0) break;
      start += entry == kLongEntry ? table.next_delta() : entry >> 3;
      line += entry == kLongEntry ? table.next_delta() : entry & 7;
      if (start > wanted || start < best_start) continue;
      best_start = start;
      best_line = line;
      if (start == wanted) break;
    }
    return in.ok() ? std::optional(best_line) : std::nullopt;
  }

 private:
  int32_t pool_length(Reads<M>& in) const { return in.i32(pool_ + layout_.pool_length); }

  TextRef symbol(Reads<M>& in, Address symbol) const {
    if (!in.ok()) return {};
    return {symbol + layout_.symbol_body, in.u16(symbol + layout_.symbol_length)};
  }

  TextRef symbol_in_pool(Reads<M>& in, uint16_t index) const {
    if (index == 0 || index >= pool_length(in)) in.fail();
    return in.ok() ? symbol(in, in.word(pool_ + layout_.pool_entries + index * kWord)) : TextRef{};
  }

  const M& memory_;
  const VmLayout::Method& layout_;
  uint8_t excluded_bytes_;
  uint16_t code_size_ = 0;
  Address address_;
  Address const_method_ = 0;
  Address pool_ = 0;
  Address holder_ = 0;
  uint64_t fingerprint_ = 0;
};

}  // namespace hotseam::hotspot
