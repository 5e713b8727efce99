#include "symbols/address_list.hpp"

#include <charconv>

#include "base/text.hpp"

namespace hotseam::symbols {
namespace {

// Pasted text has no-break and zero-width spaces, and joined files have a byte order mark in the middle.
std::string_view without_blanks(std::string_view text) {
  for (size_t before = SIZE_MAX; text.size() < before;) {
    before = text.size();
    text = trim(text);
    for (const std::string_view blank : {"\xef\xbb\xbf", "\xc2\xa0", "\xe2\x80\x8b"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

}  // namespace

std::optional<uint64_t> parse_address(std::string_view text) {
  if (text.size() > AddressLines::kLongestLine) return std::nullopt;
  text = without_blanks(text);
  if (text.starts_with('+')) text.remove_prefix(1);  // as copied from "libjvm.so+0x1a2b"
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  uint64_t address = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), address, 16);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return address;
}

void AddressLines::add(std::string_view bytes) {
  for (const char byte : bytes) {
    const char previous = std::exchange(previous_byte_, byte);
    ++byte_count_;
    if (byte_count_ == 2 && ((previous == '\xff' && byte == '\xfe') || (previous == '\xfe' && byte == '\xff'))) {
      encoding_ = byte == '\xfe' ? Encoding::kUtf16Little : Encoding::kUtf16Big;
      line_.clear();
    } else if (encoding_ == Encoding::kBytes) {
      add_character(byte);
    } else if (byte_count_ % 2 == 0) {
      const auto [low, high] =
          encoding_ == Encoding::kUtf16Little ? std::pair(previous, byte) : std::pair(byte, previous);
      add_character(high == 0 ? low : '?');
    }
  }
}

void AddressLines::add_character(char character) {
  if (std::exchange(after_return_, character == '\r') && character == '\n') return;
  if (character == '\n' || character == '\r') {
    lines_.push_back(std::exchange(line_, {}));
  } else if (line_.size() <= kLongestLine) {
    line_ += character;
  }
}

void AddressLines::finish() {
  if (!line_.empty()) lines_.push_back(std::exchange(line_, {}));
}

}  // namespace hotseam::symbols
