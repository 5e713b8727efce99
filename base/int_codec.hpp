// The integer codec of our files. A mask byte comes before every eight integers and has a bit set for each one that
// is not zero; those follow as LEB128 of (value - 1). So a zero takes one bit, and 1 to 128 take nine.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/byte_reader.hpp"

namespace hotseam {

class IntWriter {
 public:
  void put(uint64_t value);
  void put_signed(int64_t value);
  void put_bytes(std::string_view bytes);

  size_t data_size() const { return data_.size(); }
  // Hands over what was written and starts afresh.
  std::string take();

 private:
  std::string data_;
  size_t mask_at_ = 0;
  unsigned used_bits_ = 8;
};

// Fails like ByteReader: zeros from then on, and ok() is false.
class IntReader {
 public:
  explicit IntReader(std::string_view data) : in_(data) {}

  uint64_t get() {
    if (bits_left_ == 0) {
      mask_ = in_.fixed<uint8_t>();
      bits_left_ = 8;
    }
    const bool present = (mask_ & 1) != 0;
    mask_ >>= 1;
    --bits_left_;
    if (!present) return 0;
    const uint64_t value = in_.uleb128() + 1;
    return ok() ? value : 0;
  }
  int64_t get_signed() {
    const uint64_t folded = get();
    return static_cast<int64_t>((folded >> 1) ^ (0 - (folded & 1)));
  }
  // 0, and a failure, if it is larger.
  uint64_t get_at_most(uint64_t largest) {
    const uint64_t value = get();
    if (value > largest) fail();
    return ok() ? value : 0;
  }
  std::string_view get_bytes();
  // A number of items to come. Fails if the rest could not hold so many, so it is safe to allocate by.
  size_t get_count() {
    const uint64_t count = get();
    if (count <= in_.remaining() * 8 + bits_left_) return count;
    fail();
    return 0;
  }

  bool ok() const { return in_.ok(); }
  void fail() {
    in_.fail();
    mask_ = 0;
  }

 private:
  ByteReader in_;
  unsigned mask_ = 0;
  unsigned bits_left_ = 0;
};

}  // namespace hotseam
