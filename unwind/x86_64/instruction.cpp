#include "unwind/x86_64/instruction.hpp"

namespace hotseam::unwind {
namespace {

// What follows each opcode, sixteen to a row.
//   .  nothing      b  imm8      w  imm16      z  imm16 or imm32      d  imm32      v  imm16, imm32 or imm64
//   m  ModRM        B  ModRM and imm8          Z  ModRM and z         t  ModRM, and an immediate if it is TEST
//   q  a 64-bit address          p  a prefix   x  invalid, or not worth knowing
constexpr std::string_view kOneByte =
    "mmmmbzxxmmmmbzxx"
    "mmmmbzxxmmmmbzxx"
    "mmmmbzpxmmmmbzpx"
    "mmmmbzpxmmmmbzpx"
    "xxxxxxxxxxxxxxxx"
    "................"
    "xxxmppppzZbB...."
    "bbbbbbbbbbbbbbbb"
    "BZxBmmmmmmmmmmmm"
    "..........x....."
    "qqqq....bz......"
    "bbbbbbbbvvvvvvvv"
    "BBw.xxBZx.xx.bxx"
    "mmmmxxx.mmmmmmmm"
    "bbbbbbbbddxb...."
    "p.pp..tt......mm";
constexpr std::string_view kTwoByte =
    "mmmmx.....x.xm.x"
    "mmmmmmmmmmmmmmmm"
    "mmmmxxxxmmmmmmmm"
    "......x.xxxxxxxx"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "BBBBmmm.mmmmmmmm"
    "dddddddddddddddd"
    "mmmmmmmmmmmmmmmm"
    "...mBmxx...mBmmm"
    "mmmmmmmmmmBmmmmm"
    "mmBmBBBm........"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm"
    "mmmmmmmmmmmmmmmm";

class Decoder {
 public:
  explicit Decoder(const InstructionBytes& bytes) : bytes_(bytes) {}

  Instruction decode() {
    const char form = read_opcode();
    if (form == 'x' || form == 'p') return {};
    if (form == 'm' || form == 'B' || form == 'Z' || form == 't') {
      read_modrm();
    } else {
      out_.rm = static_cast<Register>((out_.opcode & 7) | extension(kExtendsRm));
    }
    out_.immediate = number(immediate_size(form));
    out_.length = at_;
    return at_ < bytes_.size() ? out_ : Instruction{};
  }

 private:
  static constexpr uint8_t kExtendsRm = 1;
  static constexpr uint8_t kExtendsIndex = 2;
  static constexpr uint8_t kExtendsReg = 4;
  static constexpr uint8_t kWide = 8;

  uint8_t next() { return at_++ < bytes_.size() ? bytes_[at_ - 1] : 0; }
  uint8_t extension(uint8_t bit) const { return (rex_ & bit) != 0 ? 8 : 0; }

  int64_t number(int size) {
    if (size == 0) return 0;
    uint64_t value = 0;
    for (int i = 0; i < size; ++i) value |= uint64_t{next()} << (8 * i);
    return static_cast<int64_t>(value << (64 - 8 * size)) >> (64 - 8 * size);
  }

  char read_opcode() {
    uint8_t byte = next();
    for (; kOneByte[byte] == 'p'; byte = next()) short_operands_ |= byte == 0x66;
    if ((byte & 0xf0) == 0x40) {
      rex_ = byte;
      out_.wide = (rex_ & kWide) != 0;
      byte = next();
    }
    if (byte == 0xc4 || byte == 0xc5 || byte == 0x62) return read_vector_opcode(byte);
    out_.opcode = byte;
    if (byte != 0x0f) return kOneByte[byte];
    byte = next();
    out_.opcode = Instruction::kTwoByte + byte;
    if (byte != 0x38 && byte != 0x3a) return kTwoByte[byte];
    out_.opcode = Instruction::kOther + next();
    return byte == 0x3a ? 'B' : 'm';
  }

  char read_vector_opcode(uint8_t prefix) {
    const uint8_t first = next();
    const int map = prefix == 0xc5 ? 1 : first & 7;
    at_ += prefix == 0x62 ? 2 : prefix == 0xc4 ? 1 : 0;
    const uint8_t byte = next();
    out_.opcode = Instruction::kOther + byte;
    if (map == 1 && (kTwoByte[byte] == 'B' || byte == 0x77)) return kTwoByte[byte];
    return map == 3 ? 'B' : 'm';
  }

  void read_modrm() {
    const uint8_t modrm = next();
    const int mode = modrm >> 6;
    out_.reg = (modrm >> 3 & 7) | extension(kExtendsReg);
    out_.rm_is_memory = mode != 3;
    uint8_t base = modrm & 7;
    bool indexed = false;
    if (mode != 3 && base == rsp) {
      const uint8_t sib = next();
      indexed = ((sib >> 3 & 7) | extension(kExtendsIndex)) != rsp;
      base = sib & 7;
    }
    const bool has_no_base = mode == 0 && base == rbp;
    out_.displacement = static_cast<int32_t>(number(mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0));
    out_.rm = indexed || has_no_base ? kRegisters : static_cast<Register>(base | extension(kExtendsRm));
  }

  int immediate_size(char form) const {
    const int full = short_operands_ && !out_.wide ? 2 : 4;
    switch (form) {
      case 'b':
      case 'B':
        return 1;
      case 'w':
        return 2;
      case 'd':
        return 4;
      case 'q':
        return 8;
      case 'z':
      case 'Z':
        return full;
      case 'v':
        return out_.wide ? 8 : full;
      case 't':
        return out_.group() >= 2 ? 0 : out_.opcode == 0xf6 ? 1 : full;
      default:
        return 0;
    }
  }

  const InstructionBytes& bytes_;
  Instruction out_;
  uint8_t at_ = 0;
  uint8_t rex_ = 0;
  bool short_operands_ = false;
};

}  // namespace

Instruction decode_instruction(const InstructionBytes& bytes) {
  return Decoder(bytes).decode();
}

}  // namespace hotseam::unwind
