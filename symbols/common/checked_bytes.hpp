#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_reader.hpp"

namespace hotseam::symbols {

// A CRC-32 that uses the processor's instructions, for tens of megabytes at a time.
uint32_t fast_crc32(std::string_view bytes);

// Data with a checksum for each page. A page is checked when it is first read, so a look-up pays for what it touches.
// Fails like ByteReader: a read that is damaged or out of bounds gives nothing, and ok() stays false.
class CheckedBytes {
 public:
  // Data that never left this process, and has no checksums.
  explicit CheckedBytes(std::string_view data = {}) : data_(data) {}

  // What must follow `data` in a file. `stamp` says what the data was made from.
  static std::string trailer_for(std::string_view data, std::string_view stamp);
  // Nothing if the file has another stamp or is not of the size that it claims.
  static std::optional<CheckedBytes> of_file(std::string_view file, std::string_view stamp);

  std::string_view read(uint64_t offset, uint64_t size);
  std::string_view read_all() { return read(0, size()); }
  template <class T>
  T fixed(uint64_t offset) {
    return ByteReader(read(offset, sizeof(T))).fixed<T>();
  }

  uint64_t size() const { return data_.size(); }
  bool ok() const { return ok_; }
  void fail() { ok_ = false; }

 private:
  std::string_view data_;
  std::string_view sums_;
  std::vector<bool> checked_;
  bool ok_ = true;
};

template <class T>
void append_fixed(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace hotseam::symbols
