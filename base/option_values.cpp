#include "base/option_values.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "base/text.hpp"

namespace hotseam {
namespace {

struct Unit {
  std::string_view name;
  uint64_t nanoseconds;
};

constexpr std::array<Unit, 7> kUnits{{{"d", 86400 * kSecond},
                                      {"h", 3600 * kSecond},
                                      {"m", 60 * kSecond},
                                      {"s", kSecond},
                                      {"ms", kMillisecond},
                                      {"us", kMicrosecond},
                                      {"ns", 1}}};

bool read_digits(std::string_view text, uint64_t& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

Result<uint64_t> parse_duration(std::string_view text, uint64_t bare_unit) {
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  const size_t point = std::min(number.find('.'), number.size());
  const std::string_view decimals = number.substr(std::min(point + 1, number.size()), 6);
  uint64_t whole = 0;
  uint64_t millionths = 0;
  if (!read_digits(number.substr(0, point), whole) || number.find('.', point + 1) != std::string_view::npos ||
      !read_digits(std::string(decimals).append(6 - decimals.size(), '0'), millionths)) {
    return Error{"expected a number with a unit, such as 10ms"};
  }

  std::string suffix(trim(text.substr(number.size())));
  for (char& c : suffix) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  uint64_t unit = bare_unit;
  if (!suffix.empty()) {
    const auto* found = std::find_if(kUnits.begin(), kUnits.end(), [&](const Unit& u) { return u.name == suffix; });
    if (found == kUnits.end()) {
      const std::string_view guess = nearest(suffix.substr(0, 2), {"ms", "us", "ns", "s", "m", "h", "d"});
      return Error{"the units are ns, us, ms, s, m, h and d; did you mean " +
                   quote(std::string(number).append(suffix.starts_with("se") ? "s" : guess)) + "?"};
    }
    unit = found->nanoseconds;
  }
  if (whole >= (uint64_t{1} << 62) / unit) return Error{"that is too long; use less than 100 years"};
  return whole * unit + (unit >= kMillisecond ? unit / 1'000'000 * millionths : unit * millionths / 1'000'000);
}

Result<uint64_t> parse_number(std::string_view text, uint64_t smallest, uint64_t largest) {
  uint64_t value = 0;
  if (read_digits(text, value) && value >= smallest && value <= largest) return value;
  return Error{"expected a whole number from " + std::to_string(smallest) + " to " + std::to_string(largest)};
}

std::string format_duration(uint64_t nanoseconds) {
  const auto* unit =
      std::find_if(kUnits.begin() + 3, kUnits.end(), [&](const Unit& u) { return nanoseconds % u.nanoseconds == 0; });
  return std::to_string(nanoseconds / unit->nanoseconds) + " " + std::string(unit->name);
}

}  // namespace hotseam
