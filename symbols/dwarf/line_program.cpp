#include "symbols/dwarf/line_program.hpp"

#include <dwarf.h>

#include <algorithm>
#include <utility>

#include "base/byte_reader.hpp"

namespace hotseam::symbols {
namespace {

struct Header {
  uint8_t instruction_size;
  int8_t line_base;
  uint8_t line_range;
  uint8_t first_special;
  std::string_view operand_counts;  // of the standard opcodes, from 1
  std::string_view program;
};

std::optional<Header> read_header(std::string_view bytes) {
  ByteReader outer(bytes);
  const auto short_length = outer.fixed<uint32_t>();
  const bool is_64_bit = short_length == UINT32_MAX;
  ByteReader in(outer.bytes(is_64_bit ? outer.fixed<uint64_t>() : short_length));
  const auto version = in.fixed<uint16_t>();
  if (version >= 5) in.bytes(2);  // the sizes of an address and of a segment
  ByteReader fields(in.bytes(is_64_bit ? in.fixed<uint64_t>() : in.fixed<uint32_t>()));
  Header header{.instruction_size = fields.fixed<uint8_t>(), .program = in.bytes(in.remaining())};
  fields.bytes(version >= 4 ? 2 : 1);  // operations in an instruction, and whether rows start as statements
  header.line_base = fields.fixed<int8_t>();
  header.line_range = fields.fixed<uint8_t>();
  header.first_special = fields.fixed<uint8_t>();
  header.operand_counts = fields.bytes(header.first_special - 1);
  if (!fields.ok() || version < 2 || version > 5 || header.line_range == 0) return std::nullopt;
  return header;
}

// In two's complement.
uint64_t signed_leb128(ByteReader& in) {
  const size_t before = in.remaining();
  const uint64_t value = in.uleb128();
  const size_t bits = 7 * (before - in.remaining());
  return bits > 0 && bits < 64 && (value >> (bits - 1)) != 0 ? value | ~uint64_t{0} << bits : value;
}

class LineMachine {
 public:
  explicit LineMachine(const Header& header) : header_(header), in_(header.program) {}

  std::optional<std::vector<LineSequence>> run() {
    while (in_.remaining() > 0) step(in_.fixed<uint8_t>());
    if (!in_.ok()) return std::nullopt;
    return std::move(sequences_);
  }

 private:
  void step(uint8_t opcode) {
    if (opcode >= header_.first_special) {
      advance_as(opcode);
      row_.line += header_.line_base + (opcode - header_.first_special) % header_.line_range;
      add_row();
    } else if (opcode == 0) {
      step_extended(ByteReader(in_.bytes(in_.uleb128())));
    } else if (opcode == DW_LNS_copy) {
      add_row();
    } else if (opcode == DW_LNS_advance_pc) {
      row_.address += in_.uleb128() * header_.instruction_size;
    } else if (opcode == DW_LNS_advance_line) {
      row_.line += signed_leb128(in_);
    } else if (opcode == DW_LNS_set_file) {
      row_.file = in_.uleb128();
    } else if (opcode == DW_LNS_const_add_pc) {
      advance_as(UINT8_MAX);
    } else if (opcode == DW_LNS_fixed_advance_pc) {
      row_.address += in_.fixed<uint16_t>();
    } else {
      for (uint8_t left = header_.operand_counts[opcode - 1]; left > 0; --left) in_.uleb128();
    }
  }

  void step_extended(ByteReader operation) {
    const auto opcode = operation.fixed<uint8_t>();
    if (opcode == DW_LNE_set_address) row_.address = operation.fixed<uint64_t>();
    if (opcode == DW_LNE_set_discriminator) row_.discriminator = operation.uleb128();
    if (opcode == DW_LNE_end_sequence) end_sequence();
    if (!operation.ok()) in_.fail();
  }

  void advance_as(uint8_t special) {
    row_.address += (special - header_.first_special) / header_.line_range * header_.instruction_size;
  }

  void add_row() {
    rows_.push_back(row_);
    row_.discriminator = 0;
  }

  // lld starts dropped code at the highest address, from where it wraps around: such a sequence is left out.
  void end_sequence() {
    row_.is_end = true;
    rows_.push_back(std::exchange(row_, {}));
    const auto is_lower = [](const LineRow& a, const LineRow& b) { return a.address < b.address; };
    if (is_lower(rows_.front(), rows_.back()) && std::is_sorted(rows_.begin(), rows_.end(), is_lower)) {
      sequences_.push_back(std::move(rows_));
    }
    rows_.clear();
  }

  const Header& header_;
  ByteReader in_;
  LineRow row_;
  LineSequence rows_;
  std::vector<LineSequence> sequences_;
};

}  // namespace

std::optional<std::vector<LineSequence>> run_line_program(std::string_view bytes) {
  const auto header = read_header(bytes);
  return header ? LineMachine(*header).run() : std::nullopt;
}

std::vector<LineRow> join_sequences(std::vector<LineSequence> sequences,
                                    const std::function<uint32_t(uint64_t address)>& declared_line) {
  std::stable_sort(sequences.begin(), sequences.end(), [&](const LineSequence& a, const LineSequence& b) {
    if (a[0].address != b[0].address) return a[0].address < b[0].address;
    // A function's first row is at or just below its declaration. One above it wraps around to a great distance.
    const uint32_t declared = declared_line(a[0].address);
    return a[0].line - declared < b[0].line - declared;
  });
  std::vector<LineRow> rows;
  for (const LineSequence& sequence : sequences) {
    if (!rows.empty() && sequence[0].address < rows.back().address) continue;
    rows.insert(rows.end(), sequence.begin(), sequence.end());
  }
  return rows;
}

}  // namespace hotseam::symbols
