#include "hotspot/deopt/java_numbers.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace hotseam::hotspot {

JavaText::JavaText(char type, uint64_t bits) {
  switch (type) {
    case 'Z':
      add(static_cast<uint8_t>(bits) != 0 ? "true" : "false");
      break;
    case 'C':
      add_char(static_cast<uint16_t>(bits));
      break;
    case 'B':
      add_integer(static_cast<int8_t>(bits));
      break;
    case 'S':
      add_integer(static_cast<int16_t>(bits));
      break;
    case 'I':
      add_integer(static_cast<int32_t>(bits));
      break;
    case 'F':
      add_real(std::bit_cast<float>(static_cast<uint32_t>(bits)));
      break;
    case 'D':
      add_real(std::bit_cast<double>(bits));
      break;
    default:
      add_integer(static_cast<int64_t>(bits));
  }
}

void JavaText::add(std::string_view text) {
  size_ += text.copy(text_.data() + size_, text_.size() - size_);
}

void JavaText::add_integer(int64_t value) {
  size_ = std::to_chars(text_.data() + size_, text_.data() + text_.size(), value).ptr - text_.data();
}

void JavaText::add_char(uint16_t value) {
  add("'");
  if (value >= ' ' && value <= '~') {
    if (value == '\'' || value == '\\') add("\\");
    text_[size_++] = static_cast<char>(value);
  } else {
    add("\\u");
    for (int shift = 12; shift >= 0; shift -= 4) text_[size_++] = "0123456789abcdef"[value >> shift & 15];
  }
  add("'");
}

template <class Real>
void JavaText::add_real(Real value) {
  if (std::isnan(value)) return add("NaN");
  if (std::signbit(value)) add("-");
  if (std::isinf(value)) return add("Infinity");

  std::array<char, 32> scientific{};
  char* const start = scientific.data();
  char* end = std::to_chars(start, start + scientific.size(), std::abs(value), std::chars_format::scientific).ptr;
  // Java shows two digits at least, and the second is the nearest one: 4.9E-324, not 5.0E-324.
  if (start[1] != '.') {
    end = std::to_chars(start, start + scientific.size(), std::abs(value), std::chars_format::scientific, 1).ptr;
  }
  const char* const e = std::find(start, end, 'e');
  int exponent = 0;
  std::from_chars(e + (e[1] == '+' ? 2 : 1), end, exponent);
  start[1] = start[0];
  std::string_view digits(start + 1, e);
  if (digits.back() == '0') digits.remove_suffix(1);

  constexpr std::string_view kZeros = "0000000";
  const bool is_plain = exponent >= -3 && exponent < 7;
  if (is_plain && exponent < 0) {
    add("0.");
    add(kZeros.substr(0, -exponent - 1));
    return add(digits);
  }
  const size_t whole = is_plain ? exponent + 1 : 1;
  add(digits.substr(0, whole));
  add(kZeros.substr(0, whole - std::min(whole, digits.size())));
  add(".");
  add(digits.size() > whole ? digits.substr(whole) : "0");
  if (is_plain) return;
  add("E");
  add_integer(exponent);
}

std::string_view type_name(char type) {
  constexpr std::string_view kLetters = "ZBCSIJFD";
  static constexpr std::string_view kNames[] = {"BOOLEAN", "BYTE", "CHAR", "SHORT", "INT", "LONG", "FLOAT", "DOUBLE"};
  const size_t index = kLetters.find(type);
  return index == std::string_view::npos ? "OBJECT" : kNames[index];
}

}  // namespace hotseam::hotspot
