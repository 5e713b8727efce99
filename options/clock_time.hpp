// A moment as a clock or a log shows it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace hotseam {

struct ClockTime {
  std::string text;                     // as it was given
  std::optional<int32_t> day;           // since 1970-01-01
  uint64_t since_midnight_ns = 0;       // by the clock's face
  std::optional<int32_t> zone_seconds;  // east of UTC; unset for local time
};

// "14:03", "14:03:20.5" or "2026-03-28T14:03:20", and then perhaps "Z", "UTC" or "+01:00".
Result<ClockTime> parse_clock_time(std::string_view text);

}  // namespace hotseam
