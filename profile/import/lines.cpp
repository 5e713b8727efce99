#include "profile/import/lines.hpp"

#include <charconv>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace hotseam::input {
namespace {

constexpr uint64_t kRoomForDigit = UINT64_MAX / 10 - 1;

std::optional<int> parse_exponent(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  int16_t exponent = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), exponent);
  return error == std::errc() && end == text.end() ? std::optional<int>(exponent) : std::nullopt;
}

}  // namespace

uint64_t Decimal::scaled(uint32_t decimals) const {
  uint64_t value = digits;
  int shift = exponent + static_cast<int>(decimals);
  for (; shift > 0 && value != 0; --shift) {
    if (value > kRoomForDigit) return UINT64_MAX;
    value *= 10;
  }
  for (; shift < 0 && value != 0; ++shift) value = value / 10 + (shift == -1 && value % 10 >= 5 ? 1 : 0);
  return value;
}

std::optional<Decimal> parse_decimal(std::string_view word) {
  constexpr size_t kLongest = 400;  // a double written out in full
  if (word.size() > kLongest) return std::nullopt;
  if (word.starts_with('+')) word.remove_prefix(1);
  Decimal number;
  bool has_point = false;
  bool has_digit = false;
  for (; !word.empty() && word.front() != 'e' && word.front() != 'E'; word.remove_prefix(1)) {
    const char letter = word.front();
    if (letter == '.' && !has_point) {
      has_point = true;
      continue;
    }
    if (letter < '0' || letter > '9') return std::nullopt;
    has_digit = true;
    const bool fits = number.digits <= kRoomForDigit;
    if (fits) number.digits = number.digits * 10 + (letter - '0');
    number.exponent += (fits ? 0 : 1) - (has_point ? 1 : 0);
  }
  const std::optional<int> exponent = word.empty() ? 0 : parse_exponent(word.substr(1));
  if (!has_digit || !exponent) return std::nullopt;
  if (number.digits == 0) return Decimal{};
  for (number.exponent += *exponent; number.digits % 10 == 0; number.digits /= 10) ++number.exponent;
  return number;
}

bool is_grouped_number(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr std::string_view kDigitsAndSeparators = "0123456789,.' \xc2\xa0\xe2\x80\xaf";  // with the no-break spaces
  text = unquoted(text);
  return text.find_first_of(kDigits) == 0 && text.find_last_of(kDigits) == text.size() - 1 &&
         text.find_first_not_of(kDigitsAndSeparators) == std::string_view::npos && !parse_decimal(text);
}

std::string_view unquoted(std::string_view cell) {
  const bool is_quoted = cell.starts_with('"') && cell.size() > 2 && cell.find('"', 1) == cell.size() - 1;
  return is_quoted ? cell.substr(1, cell.size() - 2) : cell;
}

std::optional<Decimal> take_last_number(std::string_view& text) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";  // in text that was copied from a web page
  size_t end = text.find_last_of(" \t") + 1;
  std::string_view word = text.substr(end);
  if (const size_t space = word.rfind(kNoBreakSpace); space != std::string_view::npos) {
    end += space;
    word.remove_prefix(space + kNoBreakSpace.size());
  }
  const std::optional<Decimal> number = parse_decimal(unquoted(word));
  if (number) text = trim(text.substr(0, end));
  return number;
}

std::optional<StackLine> StackLines::next() {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  while (!rest_.empty()) {
    std::string_view line = take_line(rest_);
    ++number_;
    // Files that were joined with cat have byte order marks on later lines too.
    while (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    const std::string_view text = trim(line);
    if (!text.empty() && text.front() != '#') return StackLine{number_, text, text.data() != line.data()};
  }
  return std::nullopt;
}

}  // namespace hotseam::input
