#include "unwind/aarch64/instruction.hpp"

#include <bit>

namespace hotseam::unwind {
namespace {

using Kind = Instruction::Kind;
constexpr uint8_t kZero = Instruction::kZero;
constexpr uint8_t kNone = Instruction::kNone;

class Decoder {
 public:
  explicit Decoder(uint32_t bits) : bits_(bits) {}

  Instruction decode() const {
    const uint32_t group = field(25, 4);
    if ((group & 0b1110) == 0b1000) return with_immediate();
    if ((group & 0b1110) == 0b1010) return branch_or_system();
    if ((group & 0b0101) == 0b0100) return load_or_store();
    if ((group & 0b0111) == 0b0101) return with_registers();
    if ((group & 0b0111) == 0b0111) return writes(moves_vector_to_integer() ? or_zero(0) : kNone);
    return group == 0b0010 ? writes(kNone) : Instruction{};  // SVE
  }

 private:
  uint32_t field(int lowest, int width) const { return bits_ >> lowest & ((1U << width) - 1); }
  bool bit(int number) const { return field(number, 1) != 0; }
  int64_t signed_field(int lowest, int width) const {
    return static_cast<int32_t>(bits_ << (32 - lowest - width)) >> (32 - width);
  }
  bool is_wide() const { return bit(31); }
  uint8_t or_sp(int lowest) const { return static_cast<uint8_t>(field(lowest, 5)); }
  uint8_t or_zero(int lowest) const { return or_sp(lowest) == kSp ? kZero : or_sp(lowest); }

  static Instruction writes(uint8_t to) { return {Kind::other, to}; }
  static Instruction going(Kind kind, int64_t words) { return {.kind = kind, .immediate = words * 4}; }

  // Conversions, fmov, smov and umov.
  bool moves_vector_to_integer() const {
    const bool converts =
        (bits_ & 0x5f20'fc00) == 0x1e20'0000 && field(16, 3) != 2 && field(16, 3) != 3 && field(16, 3) != 7;
    const bool converts_to_fixed_point = (bits_ & 0x5f3e'0000) == 0x1e18'0000;
    return converts || converts_to_fixed_point || (bits_ & 0xbfe0'ec00) == 0x0e00'2c00;
  }

  Instruction with_immediate() const {
    const uint32_t group = field(23, 3);
    const uint32_t operation = field(29, 2);
    if (group <= 1) {
      // The value of adr is left unknown: it may be a return address that no call has made.
      const int64_t pages = signed_field(5, 19) * 4 + operation;
      return is_wide() ? Instruction{.kind = Kind::page, .to = or_zero(0), .immediate = pages * 4096}
                       : Instruction{Kind::label, or_zero(0)};
    }
    if (group == 2) {
      const uint8_t to = bit(29) ? or_zero(0) : or_sp(0);
      const int64_t amount = int64_t{field(10, 12)} << (bit(22) ? 12 : 0);
      if (!is_wide()) return writes(to);
      return {.kind = Kind::add, .to = to, .base = or_sp(5), .immediate = bit(30) ? -amount : amount};
    }
    if (group == 4) return logical_with_immediate(operation);
    if (group == 5) return wide_move(operation);
    return writes(or_zero(0));
  }

  Instruction logical_with_immediate(uint32_t operation) const {
    const uint8_t to = operation == 3 ? or_zero(0) : or_sp(0);
    // Only the patterns that do not repeat are worked out: a run of ones, rotated.
    if (!is_wide() || !bit(22) || field(10, 6) == 63) return writes(to);
    const auto pattern =
        static_cast<int64_t>(std::rotr((uint64_t{2} << field(10, 6)) - 1, static_cast<int>(field(16, 6))));
    if (operation == 0) return {.kind = Kind::mask, .to = to, .base = or_zero(5), .immediate = pattern};
    const bool is_move = operation == 1 && or_zero(5) == kZero;
    return is_move ? Instruction{.kind = Kind::add, .to = to, .immediate = pattern} : writes(to);
  }

  Instruction wide_move(uint32_t operation) const {
    const auto shift = static_cast<uint8_t>(field(21, 2) * 16);
    if (operation == 3 && is_wide()) {
      return {.kind = Kind::insert, .to = or_zero(0), .shift = shift, .immediate = field(5, 16)};
    }
    if (operation % 2 != 0) return writes(or_zero(0));
    const uint64_t part = uint64_t{field(5, 16)} << shift;
    const uint64_t value = (operation == 0 ? ~part : part) & (is_wide() ? UINT64_MAX : UINT32_MAX);
    return {.kind = Kind::add, .to = or_zero(0), .immediate = static_cast<int64_t>(value)};
  }

  Instruction branch_or_system() const {
    constexpr uint32_t kAlways = 14;
    if (field(26, 5) == 0b00101) return going(bit(31) ? Kind::call : Kind::jump, signed_field(0, 26));
    if (field(25, 6) == 0b011010) return going(Kind::conditional_jump, signed_field(5, 19));
    if (field(25, 6) == 0b011011) return going(Kind::conditional_jump, signed_field(5, 14));
    if (field(24, 8) == 0x54) {
      return going(field(0, 4) >= kAlways ? Kind::jump : Kind::conditional_jump, signed_field(5, 19));
    }
    if (bits_ == kSystemCallInstruction) return writes(0);
    // Hints, barriers and system registers. Signing is a hint too, and is ignored: users remove the signature.
    if (field(22, 10) == 0x354) return writes(bit(21) ? or_zero(0) : kNone);
    if (field(25, 7) != 0b1101011 || field(21, 3) > 2) return {};
    const Kind kind = field(21, 3) == 0 ? Kind::register_jump : field(21, 3) == 1 ? Kind::register_call : Kind::ret;
    // retaa and retab do not name x30.
    return {.kind = kind, .base = kind == Kind::ret && bit(11) ? uint8_t{kLr} : or_zero(5)};
  }

  Instruction load_or_store() const {
    const bool is_vector = bit(26);
    const uint8_t first = is_vector ? kNone : or_zero(0);
    if (field(27, 3) == 0b101) return pair(first, is_vector ? kNone : or_zero(10));
    if (field(27, 3) == 0b111) return single(first);
    if (field(27, 3) == 0b011) return writes(first);  // a literal, or an ordered access
    if (is_vector) return structures();
    // Exclusive and ordered accesses. A store's status, and the old value of a compare and swap, go to one more.
    const bool is_swap = bit(21) && (bit(23) || !bit(31));
    if (is_swap || (!bit(22) && !bit(23))) return writes(or_zero(16));
    return bit(22) ? Instruction{Kind::other, first, bit(21) ? or_zero(10) : kNone} : writes(kNone);
  }

  enum class Indexing : uint8_t { offset, after, before };

  Instruction access(bool is_load, uint8_t first, bool moves_words, int64_t offset, Indexing indexing) const {
    return {.kind = is_load ? Kind::load : Kind::store,
            .to = first,
            .base = or_sp(5),
            .moves_words = moves_words,
            .step = indexing == Indexing::offset ? 0 : static_cast<int32_t>(offset),
            .immediate = indexing == Indexing::after ? 0 : offset};
  }

  static Indexing indexing_of(uint32_t code) {
    return code == 1 ? Indexing::after : code == 3 ? Indexing::before : Indexing::offset;
  }

  Instruction pair(uint8_t first, uint8_t second) const {
    const uint32_t size_bits = 2 + (bit(26) ? field(30, 2) : field(31, 1));
    Instruction decoded = access(bit(22), first, first != kNone && is_wide(), signed_field(15, 7) * (1 << size_bits),
                                 indexing_of(field(23, 2)));
    decoded.second = second;
    return decoded;
  }

  Instruction single(uint8_t first) const {
    const bool is_vector = first == kNone;
    const uint32_t size_bits = is_vector && bit(23) ? 4 : field(30, 2);
    const bool is_load = is_vector ? bit(22) : field(22, 2) != 0;
    const bool is_word = !is_vector && size_bits == 3;
    // With a register as offset, or atomic.
    if (!bit(24) && bit(21) && field(10, 2) != 2) return writes(first);
    if (is_word && bit(23)) return writes(kNone);  // a prefetch
    if (bit(24)) return access(is_load, first, is_word, int64_t{field(10, 12)} << size_bits, Indexing::offset);
    if (bit(21)) return writes(is_load ? first : kNone);
    return access(is_load, first, is_word, signed_field(12, 9), indexing_of(field(10, 2)));
  }

  // ld1, st1 and their like, with which HotSpot saves vector registers.
  Instruction structures() const {
    if (!bit(23)) return writes(kNone);
    if (bit(24)) return writes(or_sp(5));  // of single lanes, whose steps are not worked out
    Instruction decoded = access(bit(22), kNone, false, 0, Indexing::after);
    decoded.operand = or_zero(16);
    const uint32_t form = field(12, 4);
    const int registers = form < 4 ? 4 : form == 7 ? 1 : form < 8 ? 3 : 2;
    if (decoded.operand == kZero) decoded.step = registers * (bit(30) ? 16 : 8);
    return decoded;
  }

  Instruction with_registers() const {
    if ((bits_ & 0xffe0'ffe0) == 0xaa00'03e0) return {.kind = Kind::add, .to = or_zero(0), .base = or_zero(16)};  // mov
    if (field(21, 8) == 0b11010010) return writes(kNone);  // a conditional comparison
    if (field(24, 5) != 0b01011) return writes(or_zero(0));
    // Only the form that extends its operand can name sp. Such operands are small and not negative in our uses.
    const bool is_extended = bit(21);
    const uint8_t to = is_extended && !bit(29) ? or_sp(0) : or_zero(0);
    if (!is_wide() || (is_extended ? field(14, 1) == 0 : field(22, 2) != 0)) return writes(to);
    return {.kind = bit(30) ? Kind::subtract : Kind::add,
            .to = to,
            .base = is_extended ? or_sp(5) : or_zero(5),
            .operand = or_zero(16),
            .shift = static_cast<uint8_t>(field(10, is_extended ? 3 : 6))};
  }

  uint32_t bits_;
};

}  // namespace

Instruction decode_instruction(uint32_t bits) {
  return Decoder(bits).decode();
}

}  // namespace hotseam::unwind
