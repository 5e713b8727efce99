#pragma once

#include "hotspot/layout/vm_layout.hpp"

namespace hotseam::hotspot {

// Reads HotSpot's compressed streams. A number has up to five bytes, each worth 64 times the one before, and ends at
// the first byte below 192. Where the zero byte is excluded, every byte is stored 1 higher.
template <Memory M>
class Unsigned5Stream {
 public:
  Unsigned5Stream(Reads<M>& in, Address at, uint8_t excluded_bytes) : in_(in), at_(at), excluded_(excluded_bytes) {}

  Address position() const { return at_; }
  uint8_t byte() { return in_.u8(at_++); }

  uint32_t next() {
    uint32_t value = 0;
    for (int shift = 0; shift <= 24; shift += 6) {
      const uint32_t part = byte();
      if (part < excluded_) in_.fail();
      value += (part - excluded_) << shift;
      if (part < 192) break;
    }
    return value;
  }

  // The sign is in the lowest bit. The result wraps as the negative number would.
  uint32_t next_delta() {
    const uint32_t folded = next();
    return (folded >> 1) ^ (0 - (folded & 1));
  }

 private:
  Reads<M>& in_;
  Address at_;
  uint8_t excluded_;
};

}  // namespace hotseam::hotspot
