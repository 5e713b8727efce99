#include "base/figures.hpp"

#include <fmt/core.h>

#include <array>

#include "base/units.hpp"

namespace hotseam::output {

std::string format_count(uint64_t count) {
  std::string text = std::to_string(count);
  for (size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

std::string format_count(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string format_decimal(uint64_t count, uint32_t decimals) {
  if (decimals == 0) return std::to_string(count);
  std::string text = fmt::format("{:0{}}", count, decimals + 1);
  text.insert(text.size() - decimals, ".");
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

std::string format_share(uint64_t part, uint64_t whole) {
  const double percent = whole == 0 ? 0 : 100.0 * static_cast<double>(part) / static_cast<double>(whole);
  if (percent > 0 && percent < 0.05) return "<0.1%";
  if (percent >= 99.95 && part < whole) return ">99.9%";
  return fmt::format("{:.1f}%", percent);
}

std::string format_time(uint64_t nanoseconds) {
  const auto time = static_cast<double>(nanoseconds);
  return nanoseconds >= kSecond ? fmt::format("{:.2f} s", time / kSecond)
                                : fmt::format("{:.1f} ms", time / kMillisecond);
}

std::string format_fine_time(uint64_t nanoseconds) {
  if (nanoseconds >= kMillisecond || nanoseconds == 0) return format_time(nanoseconds);
  if (nanoseconds < kMicrosecond) return fmt::format("{} ns", nanoseconds);
  return fmt::format("{:.1f} us", static_cast<double>(nanoseconds) / kMicrosecond);
}

std::string format_size(uint64_t bytes) {
  if (bytes < kKibibyte) return fmt::format("{} B", bytes);
  constexpr std::array<std::string_view, 4> kNames{"KiB", "MiB", "GiB", "TiB"};
  double size = static_cast<double>(bytes) / kKibibyte;
  size_t unit = 0;
  for (; size >= kKibibyte && unit + 1 < kNames.size(); ++unit) size /= kKibibyte;
  return fmt::format("{:.1f} {}", size, kNames[unit]);
}

}  // namespace hotseam::output
