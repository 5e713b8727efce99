// The lines of collapsed stacks, and the numbers that end them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace hotseam::input {

// digits * 10^exponent. Trailing zeros are in the exponent.
struct Decimal {
  uint64_t digits = 0;
  int exponent = 0;

  // In units of 10^-decimals, rounded to the nearest. UINT64_MAX if it is that large or larger.
  uint64_t scaled(uint32_t decimals) const;
};

// 12, 12.5, .5 or 1.25e+06. No sign but +, and no separator of thousands.
std::optional<Decimal> parse_decimal(std::string_view word);

// 1,234 or 0,5 or 1 234 or 1.234.567, as a spreadsheet shows numbers in some language.
bool is_grouped_number(std::string_view text);

// A spreadsheet may save a cell between quotation marks.
std::string_view unquoted(std::string_view cell);

// Takes a number off the end of `text`, with the blanks before it.
std::optional<Decimal> take_last_number(std::string_view& text);

struct StackLine {
  uint64_t number = 0;    // from 1
  std::string_view text;  // trimmed
  bool is_indented = false;
};

// The lines of a text from decode_text, without blank lines and comments.
class StackLines {
 public:
  explicit StackLines(std::string_view text) : rest_(text) {}

  std::optional<StackLine> next();

 private:
  std::string_view rest_;
  uint64_t number_ = 0;
};

}  // namespace hotseam::input
