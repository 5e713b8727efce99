#include "base/int_codec.hpp"

#include <utility>

namespace hotseam {

void IntWriter::put(uint64_t value) {
  if (used_bits_ == 8) {
    mask_at_ = data_.size();
    data_.push_back(0);
    used_bits_ = 0;
  }
  const unsigned bit = 1U << used_bits_++;
  if (value == 0) return;
  data_[mask_at_] = static_cast<char>(static_cast<uint8_t>(data_[mask_at_]) | bit);
  for (--value; value >= 0x80; value >>= 7) data_.push_back(static_cast<char>(value | 0x80));
  data_.push_back(static_cast<char>(value));
}

void IntWriter::put_signed(int64_t value) {
  put((static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63));
}

void IntWriter::put_bytes(std::string_view bytes) {
  put(bytes.size());
  data_.append(bytes);
}

std::string IntWriter::take() {
  used_bits_ = 8;
  return std::exchange(data_, {});
}

std::string_view IntReader::get_bytes() {
  return in_.bytes(get());
}

}  // namespace hotseam
