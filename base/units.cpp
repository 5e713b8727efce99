#include "base/units.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <optional>

#include "base/text.hpp"

namespace hotseam {
namespace {

struct Unit {
  std::string_view name;
  uint64_t nanoseconds;
  std::array<std::string_view, 3> words{};  // other names, each also with an s at its end

  bool is_named(std::string_view text) const {
    if (text == name) return true;
    if (text.size() > 1 && text.ends_with('s')) text.remove_suffix(1);
    return std::find(words.begin(), words.end(), text) != words.end();
  }
};

constexpr std::array<Unit, 7> kUnits{{{"d", 86400 * kSecond, {"day"}},
                                      {"h", 3600 * kSecond, {"hr", "hour"}},
                                      {"m", 60 * kSecond, {"min", "minute"}},
                                      {"s", kSecond, {"sec", "second"}},
                                      {"ms", kMillisecond, {"msec", "milli", "millisecond"}},
                                      {"us", kMicrosecond, {"usec", "micro", "microsecond"}},
                                      {"ns", 1, {"nsec", "nano", "nanosecond"}}}};

bool read_digits(std::string_view text, uint64_t& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

Error unknown_unit(std::string_view number, std::string_view suffix) {
  std::vector<std::string_view> names;
  for (const Unit& unit : kUnits) {
    names.push_back(unit.name);
    std::copy_if(unit.words.begin(), unit.words.end(), std::back_inserter(names),
                 [](auto word) { return !word.empty(); });
  }
  const std::optional<std::string_view> meant = near_match(suffix, names);
  return Error{"the units are ns, us, ms, s, m, h and d" +
               (meant ? "; did you mean " + quote(std::string(number).append(*meant)) + "?" : "")};
}

// A whole number, and then k, m or g for powers of `step`. `text` is in lower case.
std::optional<uint64_t> read_scaled(std::string_view text, uint64_t step) {
  const size_t prefix = text.empty() ? std::string_view::npos : std::string_view("kmg").find(text.back());
  uint64_t scale = 1;
  if (prefix != std::string_view::npos) {
    text.remove_suffix(1);
    for (size_t power = 0; power <= prefix; ++power) scale *= step;
  }
  uint64_t number = 0;
  if (!read_digits(trim(text), number) || number >= (uint64_t{1} << 62) / scale) return std::nullopt;
  return number * scale;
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

  const std::string suffix = lower_case(trim(text.substr(number.size())));
  uint64_t unit = bare_unit;
  if (!suffix.empty()) {
    const auto* found = std::find_if(kUnits.begin(), kUnits.end(), [&](const Unit& u) { return u.is_named(suffix); });
    if (found == kUnits.end()) return unknown_unit(number, suffix);
    unit = found->nanoseconds;
  }
  if (whole >= (uint64_t{1} << 62) / unit) return Error{"that is too long; use less than 100 years"};
  return whole * unit + (unit >= kMillisecond ? unit / 1'000'000 * millionths : unit * millionths / 1'000'000);
}

Result<uint64_t> parse_size(std::string_view text) {
  std::string lower = lower_case(text);
  const bool has_binary_prefix = lower.ends_with("kib") || lower.ends_with("mib") || lower.ends_with("gib");
  if (lower.ends_with('b')) lower.resize(lower.size() - (has_binary_prefix ? 2 : 1));
  if (const std::optional<uint64_t> bytes = read_scaled(lower, kKibibyte)) return *bytes;
  return Error{"expected a whole number of bytes, or of k, m or g, such as 512k"};
}

Result<uint64_t> parse_count(std::string_view text) {
  if (const uint64_t count = read_scaled(lower_case(text), 1000).value_or(0); count != 0) return count;
  return Error{"expected a count of events from 1 up, such as 100 or 10k"};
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

std::string format_exact_size(uint64_t bytes) {
  constexpr std::array<std::string_view, 4> kNames{"B", "KiB", "MiB", "GiB"};
  size_t unit = 0;
  for (; bytes != 0 && bytes % kKibibyte == 0 && unit + 1 < kNames.size(); ++unit) bytes /= kKibibyte;
  return std::to_string(bytes) + " " + std::string(kNames[unit]);
}

}  // namespace hotseam
