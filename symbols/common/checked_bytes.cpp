#include "symbols/common/checked_bytes.hpp"

#include <isa-l/crc.h>

namespace hotseam::symbols {
namespace {

constexpr uint64_t kCheckedPage = 1024;

uint64_t pages_in(uint64_t size) {
  return (size + kCheckedPage - 1) / kCheckedPage;
}

uint32_t sum_of_page(std::string_view data, uint64_t page) {
  return fast_crc32(data.substr(page * kCheckedPage, kCheckedPage));
}

}  // namespace

uint32_t fast_crc32(std::string_view bytes) {
  return crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::string CheckedBytes::trailer_for(std::string_view data, std::string_view stamp) {
  std::string trailer;
  for (uint64_t page = 0; page < pages_in(data.size()); ++page) append_fixed(trailer, sum_of_page(data, page));
  trailer += stamp;
  append_fixed<uint64_t>(trailer, data.size());
  return trailer;
}

std::optional<CheckedBytes> CheckedBytes::of_file(std::string_view file, std::string_view stamp) {
  if (file.size() < sizeof(uint64_t)) return std::nullopt;
  const auto size = ByteReader(file.substr(file.size() - sizeof(uint64_t))).fixed<uint64_t>();
  ByteReader reader(file);
  CheckedBytes bytes(reader.bytes(size));
  bytes.sums_ = reader.bytes(pages_in(size) * sizeof(uint32_t));
  if (reader.bytes(stamp.size()) != stamp || reader.remaining() != sizeof size) return std::nullopt;
  bytes.checked_.resize(pages_in(size));
  return bytes;
}

std::string_view CheckedBytes::read(uint64_t offset, uint64_t size) {
  if (offset > data_.size() || size > data_.size() - offset) fail();
  if (!ok_) return {};
  const uint64_t end_page = sums_.empty() ? 0 : pages_in(offset + size);
  for (uint64_t page = offset / kCheckedPage; page < end_page; ++page) {
    if (checked_[page]) continue;
    if (sum_of_page(data_, page) != ByteReader(sums_.substr(page * sizeof(uint32_t))).fixed<uint32_t>()) {
      fail();
      return {};
    }
    checked_[page] = true;
  }
  return data_.substr(offset, size);
}

}  // namespace hotseam::symbols
