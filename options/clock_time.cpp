#include "options/clock_time.hpp"

#include <algorithm>
#include <chrono>

#include "base/text.hpp"
#include "base/units.hpp"

namespace hotseam {
namespace {

class ClockReader {
 public:
  explicit ClockReader(std::string_view text) : rest_(text) {}

  bool is_whole() const { return !has_failed_ && rest_.empty(); }

  std::optional<int32_t> date() {
    if (digits_ahead() != 4) return std::nullopt;
    const std::chrono::year year(number(4, 9999));
    require(skip("-"));
    const std::chrono::month month(number(2, 12));
    require(skip("-"));
    const std::chrono::year_month_day date(year, month, std::chrono::day(number(2, 31)));
    // Nanoseconds since 1970 have 63 bits until 2262.
    require(date.ok() && year >= std::chrono::year(1970) && year <= std::chrono::year(2200) && skip("Tt "));
    return has_failed_ ? 0 : std::chrono::sys_days(date).time_since_epoch().count();
  }

  uint64_t time_ns() {
    uint64_t seconds = number(digits_ahead() == 1 ? 1 : 2, 23) * uint64_t{3600};
    require(skip(":"));
    seconds += number(2, 59) * uint64_t{60};
    if (!skip(":")) return seconds * kSecond;
    uint64_t time_ns = (seconds + number(2, 59)) * kSecond;
    // Log4j and Logback put a comma before the milliseconds.
    if (!skip(".,")) return time_ns;
    require(digits_ahead() != 0);
    for (uint64_t unit = kSecond / 10; digits_ahead() != 0; unit /= 10) time_ns += number(1, 9) * unit;
    return time_ns;
  }

  std::optional<int32_t> zone_seconds() {
    rest_ = trim(rest_);
    if (rest_.empty()) return std::nullopt;
    if (const std::string name = lower_case(rest_); name == "z" || name == "utc" || name == "gmt") {
      rest_ = {};
      return 0;
    }
    const int sign = rest_.starts_with('-') ? -1 : 1;
    require(skip("+-"));
    const int hours = number(2, 18);
    return sign * 60 * (hours * 60 + (skip(":") || !rest_.empty() ? number(2, 59) : 0));
  }

 private:
  void require(bool holds) { has_failed_ |= !holds; }

  size_t digits_ahead() const { return std::min(rest_.find_first_not_of("0123456789"), rest_.size()); }

  bool skip(std::string_view one_of) {
    const bool is_there = rest_.find_first_of(one_of) == 0;
    rest_.remove_prefix(is_there ? 1 : 0);
    return is_there;
  }

  int number(size_t digits, int largest) {
    require(digits_ahead() >= digits);
    int value = 0;
    for (; digits != 0 && digits_ahead() != 0; --digits, rest_.remove_prefix(1)) value = value * 10 + (rest_[0] - '0');
    require(value <= largest);
    return value;
  }

  std::string_view rest_;
  bool has_failed_ = false;
};

}  // namespace

Result<ClockTime> parse_clock_time(std::string_view text) {
  ClockReader reader(trim(text));
  ClockTime time{std::string(trim(text)), reader.date(), reader.time_ns(), reader.zone_seconds()};
  if (reader.is_whole()) return time;
  return Error{
      "expected a time by the clock, such as 14:03:20 or 2026-03-28T14:03:20, with Z or +01:00 after it unless it is "
      "local; or a time after the start, such as 90s"};
}

}  // namespace hotseam
