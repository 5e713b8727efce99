#include "base/figures.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.hpp"
#include "base/units.hpp"

namespace hotseam {
namespace {

std::string fixed(double value, int decimals) {
  std::array<char, 64> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed, decimals).ptr};
}

}  // namespace

std::string format_count(uint64_t count) {
  std::string text = std::to_string(count);
  for (size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

std::string format_count(uint64_t count, std::string_view noun) {
  return format_count(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string format_decimal(uint64_t count, uint32_t decimals) {
  if (decimals == 0) return std::to_string(count);
  std::string text = std::to_string(count);
  text.insert(0, decimals + 1 - std::min<size_t>(text.size(), decimals + 1), '0');
  text.insert(text.size() - decimals, ".");
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

std::string format_share(uint64_t part, uint64_t whole) {
  const double percent = whole == 0 ? 0 : 100.0 * static_cast<double>(part) / static_cast<double>(whole);
  if (percent > 0 && percent < 0.05) return "<0.1%";
  if (percent >= 99.95 && part < whole) return ">99.9%";
  return fixed(percent, 1) + "%";
}

std::string format_time(uint64_t nanoseconds) {
  const auto time = static_cast<double>(nanoseconds);
  return nanoseconds >= kSecond ? fixed(time / kSecond, 2) + " s" : fixed(time / kMillisecond, 1) + " ms";
}

std::string format_fine_time(uint64_t nanoseconds) {
  if (nanoseconds >= kMillisecond || nanoseconds == 0) return format_time(nanoseconds);
  if (nanoseconds < kMicrosecond) return std::to_string(nanoseconds) + " ns";
  return fixed(static_cast<double>(nanoseconds) / kMicrosecond, 1) + " us";
}

std::string format_size(uint64_t bytes) {
  if (bytes < kKibibyte) return std::to_string(bytes) + " B";
  constexpr std::array<std::string_view, 4> kNames{"KiB", "MiB", "GiB", "TiB"};
  double size = static_cast<double>(bytes) / kKibibyte;
  size_t unit = 0;
  for (; size >= kKibibyte && unit + 1 < kNames.size(); ++unit) size /= kKibibyte;
  return fixed(size, 1) + " " + std::string(kNames[unit]);
}

std::string list_some(const std::vector<std::string>& items, size_t most) {
  std::string text;
  for (size_t i = 0; i < std::min(items.size(), most); ++i) {
    text += (i == 0 ? "" : i + 1 == items.size() ? " and " : ", ") + items[i];
  }
  return items.size() > most ? text + " and " + format_count(items.size() - most) + " more" : text;
}

std::string list_largest(const std::map<std::string, uint64_t>& counts, size_t most) {
  std::vector<std::pair<std::string, uint64_t>> ranked(counts.begin(), counts.end());
  std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> names;
  names.reserve(ranked.size());
  for (const auto& [name, count] : ranked) names.push_back(quote(name));
  return list_some(names, most);
}

}  // namespace hotseam
