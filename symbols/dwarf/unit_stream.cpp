#include "symbols/dwarf/unit_stream.hpp"

#include "base/int_codec.hpp"
#include "symbols/dwarf/aranges_cache.hpp"

namespace hotseam::symbols {

UnitStream::UnitStream(const ElfFile& file, const StoredSection& section, CacheEntry entry)
    : entry_(std::move(entry)), size_(section.size), starts_{0} {
  auto saved = entry_.load();
  IntReader in(saved ? saved->bytes.read_all() : std::string_view());
  for (size_t left = in.get_count(); left > 0; --left) starts_.push_back(starts_.back() + in.get());
  const std::string_view points = in.get_bytes();
  if (!in.ok()) starts_.resize(1);
  saved_starts_ = starts_.size();
  inflater_.emplace(file, section, points);
}

bool UnitStream::find_next_unit() {
  const uint64_t start = starts_.back();
  std::string header;
  if (!inflater_->read(start, sizeof(uint32_t), header)) return false;
  uint64_t length = ByteReader(header).fixed<uint32_t>();
  if (length == kDwarf64Mark) {
    if (!inflater_->read(start + header.size(), sizeof length, header)) return false;
    length = ByteReader(std::string_view(header).substr(sizeof(uint32_t))).fixed<uint64_t>();
  }
  if (length == 0 || length > size_ - start - header.size()) return false;
  starts_.push_back(start + header.size() + length);
  return true;
}

bool UnitStream::read(const UnitChoice& choice, const Visitor& visit) {
  const size_t known_before = starts_.size();
  for (size_t index = 0; starts_[index] < size_ && starts_[index] <= choice.last; ++index) {
    if (index + 1 == starts_.size() && !find_next_unit()) return false;
    if (!choice.includes(starts_[index])) continue;
    const uint64_t size = starts_[index + 1] - starts_[index];
    std::string bytes;
    bytes.reserve(std::min(size, 8 * SpanInflater::kSpanSize));
    if (!inflater_->read(starts_[index], size, bytes)) return false;
    if (!visit(starts_[index], std::move(bytes))) return true;
  }
  // Only the end of the stream has a checksum, so inflate on to the end if it is near.
  if (starts_.size() == known_before || size_ - starts_.back() > 2 * SpanInflater::kSpanSize) return true;
  while (starts_.back() < size_) {
    if (!find_next_unit()) return false;
  }
  std::string last_byte;
  return inflater_->read(size_ - 1, 1, last_byte);
}

void UnitStream::save() {
  if (std::exchange(saved_starts_, starts_.size()) == starts_.size()) return;
  IntWriter out;
  out.put(starts_.size() - 1);
  for (size_t index = 1; index < starts_.size(); ++index) out.put(starts_[index] - starts_[index - 1]);
  out.put_bytes(inflater_->points());
  static_cast<void>(entry_.save(out.take()));  // failing only costs time
}

}  // namespace hotseam::symbols
