// Whether machine code ends with a call, so that the address after it can be a return address. A crash log may be from
// another processor, so every build knows both. Each takes the last eight bytes.
#pragma once

#include <cstdint>

namespace hotseam {

constexpr bool ends_with_x86_64_call(uint64_t bytes) {
  if ((bytes >> 24 & 0xff) == 0xe8) return true;
  // The opcode ff with the operation 2, and an operand of one to six bytes.
  for (int length = 2; length < 8; ++length) {
    const uint64_t tail = bytes >> (64 - 8 * length);
    if ((tail & 0x38ff) != 0x10ff) continue;
    const uint64_t mode = tail >> 14 & 3;
    const bool has_index_byte = mode != 3 && (tail >> 8 & 7) == 4;
    const bool has_no_base = mode == 0 && (tail >> (has_index_byte ? 16 : 8) & 7) == 5;
    const int displacement = mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0;
    if (2 + (has_index_byte ? 1 : 0) + displacement == length) return true;
  }
  return false;
}

// bl, or blr with or without authentication.
constexpr bool ends_with_aarch64_call(uint64_t bytes) {
  const auto last = static_cast<uint32_t>(bytes >> 32);
  return last >> 26 == 0x25 || (last & 0xfeff'f000) == 0xd63f'0000;
}

}  // namespace hotseam
