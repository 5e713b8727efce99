// Splits a log into lines, and removes the escapes that issue trackers and terminals add.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace hotseam::hs_err {

constexpr size_t kMaxLogBytes = size_t{32} << 20;
constexpr size_t kMaxLogLines = 500'000;

// The lines of what decode_text makes of the bytes, without their ends.
Result<std::vector<std::string>> decode_lines(std::string_view bytes);

// A line with single spaces, and without backticks, colours and Markdown's or HTML's escapes.
class PlainLine {
 public:
  // HotSpot's lines are far shorter. The rest is passed through unread.
  static constexpr size_t kMaxLength = 16384;

  explicit PlainLine(std::string_view raw);

  std::string_view text() const { return text_; }
  // Where a character of text() was in the raw line.
  size_t raw_offset(size_t offset) const { return offsets_[offset]; }

 private:
  std::string text_;
  std::vector<uint16_t> offsets_;
};

// These take something off the front of `text`, or leave it alone.
bool take(std::string_view& text, std::string_view start);
std::optional<uint64_t> take_hex(std::string_view& text);
// With the space after it.
std::string_view take_word(std::string_view& text);

// What follows the first `marker`.
std::optional<std::string_view> after(std::string_view text, std::string_view marker);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

inline bool is_alphanumeric(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

}  // namespace hotseam::hs_err
