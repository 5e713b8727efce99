#include "base/earlier_warnings.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/checksum.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace hotseam {

bool is_new_warning(std::string_view text) {
  const char* variable = std::getenv(kEarlierWarningsVariable);
  const std::string_view earlier = variable != nullptr ? variable : "";
  const Result<uint64_t> answer = parse_number(earlier.substr(0, earlier.find(';')), 0, INT32_MAX);
  if (!answer) return true;
  std::string shape(text);
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  std::ranges::replace_if(shape, is_digit, '0');
  const std::string mark = hex(crc32(shape)) + ";";
  if (earlier.find(";" + mark) != std::string_view::npos) return false;
  write_all(static_cast<int>(*answer), mark);
  return true;
}

}  // namespace hotseam
