// Finds the call frame information for a pc in a loaded module's .eh_frame.
#pragma once

#include "unwind/common/memory.hpp"

namespace hotseam::unwind {

namespace pointer_encoding {
constexpr uint8_t kFormatMask = 0x0f;
constexpr uint8_t kBaseMask = 0x70;
constexpr uint8_t kPcRelative = 0x10;
// 32-bit offsets from .eh_frame_hdr: what every linker writes in the search table.
constexpr uint8_t kSearchTable = 0x3b;
}  // namespace pointer_encoding

template <Memory M>
class DwarfCursor {
 public:
  DwarfCursor(const M& memory, Address at) : in_(memory), at_(at) {}

  bool ok() const { return in_.ok(); }
  Address position() const { return at_; }
  void skip(uint64_t bytes) { at_ += bytes; }

  template <class T>
  T next() {
    at_ += sizeof(T);
    return in_.template get<T>(at_ - sizeof(T));
  }
  uint8_t byte() { return next<uint8_t>(); }

  uint64_t uleb() { return leb(false); }
  int64_t sleb() { return static_cast<int64_t>(leb(true)); }

  Address pointer(uint8_t encoding) {
    const uint8_t relative_to = encoding & pointer_encoding::kBaseMask;
    if (relative_to > pointer_encoding::kPcRelative) in_.fail();
    const Address base = relative_to == pointer_encoding::kPcRelative ? at_ : 0;
    return base + number(encoding);
  }

  uint64_t number(uint8_t encoding) {
    switch (encoding & pointer_encoding::kFormatMask) {
      case 0x0:
      case 0x4:
      case 0xc:
        return next<uint64_t>();
      case 0x1:
        return uleb();
      case 0x2:
        return next<uint16_t>();
      case 0x3:
        return next<uint32_t>();
      case 0x9:
        return sleb();
      case 0xa:
        return next<int16_t>();
      case 0xb:
        return next<int32_t>();
      default:
        in_.fail();
        return 0;
    }
  }

 private:
  uint64_t leb(bool is_signed) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint8_t part = byte();
      value |= uint64_t{part & 0x7fU} << shift;
      if (part >= 0x80) continue;
      return is_signed && (part & 0x40) != 0 && shift < 57 ? value | ~uint64_t{0} << (shift + 7) : value;
    }
    in_.fail();
    return 0;
  }

  Reads<M> in_;
  Address at_;
};

// An FDE, with what its CIE adds.
struct FrameInfo {
  AddressRange code;
  AddressRange initial_program;
  AddressRange program;
  uint64_t code_alignment = 1;
  int64_t data_alignment = 0;
  uint8_t return_column = 0;
  uint8_t address_encoding = 0;
  bool has_augmentation = false;
  bool is_signal_frame = false;
};

struct SearchTable {
  Address entries = 0;  // pairs of (function, FDE), sorted
  uint64_t count = 0;
};

template <Memory M>
std::optional<SearchTable> search_table_of(const M& memory, Address eh_frame_hdr) {
  DwarfCursor in(memory, eh_frame_hdr);
  const uint8_t version = in.byte();
  const uint8_t section_encoding = in.byte();
  const uint8_t count_encoding = in.byte();
  if (version != 1 || in.byte() != pointer_encoding::kSearchTable) return std::nullopt;
  in.number(section_encoding);
  const uint64_t count = in.number(count_encoding);
  return in.ok() ? std::optional(SearchTable{in.position(), count}) : std::nullopt;
}

template <Memory M>
bool read_cie(const M& memory, Address cie, FrameInfo& info) {
  DwarfCursor in(memory, cie);
  const Address end = cie + 4 + in.template next<uint32_t>();
  if (in.template next<uint32_t>() != 0) return false;
  in.byte();  // the version
  DwarfCursor letters(memory, in.position());
  for (int length = 0; in.byte() != 0; ++length) {
    if (length == 8) return false;
  }
  info.code_alignment = in.uleb();
  info.data_alignment = in.sleb();
  info.return_column = static_cast<uint8_t>(in.uleb());

  const uint8_t first = letters.byte();
  info.has_augmentation = first == 'z';
  if (first != 0 && first != 'z') return false;
  const uint64_t augmentation_size = info.has_augmentation ? in.uleb() : 0;
  info.initial_program = {in.position() + augmentation_size, end};
  for (uint8_t letter = first; letter != 0; letter = letters.byte()) {
    if (letter == 'R') info.address_encoding = in.byte();
    if (letter == 'S') info.is_signal_frame = true;
    if (letter == 'L') in.byte();
    if (letter == 'P') in.number(in.byte());
  }
  return in.ok();
}

template <Memory M>
std::optional<FrameInfo> read_fde(const M& memory, Address fde) {
  DwarfCursor in(memory, fde);
  const Address end = fde + 4 + in.template next<uint32_t>();
  const Address cie = fde + 4 - in.template next<uint32_t>();
  FrameInfo info;
  if (!in.ok() || !read_cie(memory, cie, info)) return std::nullopt;
  info.code.start = in.pointer(info.address_encoding);
  info.code.end = info.code.start + in.number(info.address_encoding);
  if (info.has_augmentation) in.skip(in.uleb());
  info.program = {in.position(), end};
  return in.ok() ? std::optional(info) : std::nullopt;
}

template <Memory M>
std::optional<FrameInfo> find_frame_info(const M& memory, Address eh_frame_hdr, Address pc) {
  const std::optional<SearchTable> table = search_table_of(memory, eh_frame_hdr);
  if (!table) return std::nullopt;
  Reads in(memory);
  uint64_t after = 0;
  for (uint64_t high = table->count; after < high;) {
    const uint64_t middle = after + (high - after) / 2;
    for (const uint64_t next : {(after + middle) / 2, (middle + high) / 2}) fetch_ahead(table->entries + next * 8);
    if (eh_frame_hdr + in.i32(table->entries + middle * 8) <= pc) {
      after = middle + 1;
    } else {
      high = middle;
    }
  }
  if (after == 0 || !in.ok()) return std::nullopt;
  const std::optional<FrameInfo> info = read_fde(memory, eh_frame_hdr + in.i32(table->entries + after * 8 - 4));
  return info && info->code.contains(pc) ? info : std::nullopt;
}

}  // namespace hotseam::unwind
