#include "options/time_of_day.hpp"

#include <array>
#include <ctime>

#include "base/text.hpp"
#include "base/units.hpp"

namespace hotseam {
namespace {

Status set_time(uint64_t& nanoseconds, std::optional<TimeOfDay>& at, std::string_view text) {
  nanoseconds = 0;
  at.reset();
  if (text.find(':') != std::string_view::npos) {
    const Result<TimeOfDay> time = parse_time_of_day(text);
    if (!time) return time.error();
    at = *time;
    return kOk;
  }
  const Result<uint64_t> duration = parse_duration(text, kSecond);
  if (!duration) return duration.error();
  nanoseconds = *duration;
  return kOk;
}

}  // namespace

Result<TimeOfDay> parse_time_of_day(std::string_view text) {
  const Error malformed{"expected a time of day, such as 23:30:00, or *:00:00 for every hour"};
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() != 2 && parts.size() != 3) return malformed;
  std::array<int, 3> values{};
  for (size_t i = 0; i < parts.size(); ++i) {
    const bool is_any = parts[i] == "*" && (i == 0 || (i == 1 && values[0] < 0));
    const Result<uint64_t> value = parse_number(parts[i], 0, i == 0 ? 23 : 59);
    if (!is_any && !value) return malformed;
    values[i] = is_any ? -1 : static_cast<int>(*value);
  }
  return TimeOfDay{values[0], values[1], values[2]};
}

std::string format_time_of_day(const TimeOfDay& time) {
  const auto part = [](int value) { return value < 0 ? "*" : std::to_string(100 + value).substr(1); };
  return part(time.hour) + ":" + part(time.minute) + ":" + part(time.second);
}

int64_t next_occurrence(const TimeOfDay& time, int64_t unix_seconds) {
  const time_t now = unix_seconds;
  tm today{};
  localtime_r(&now, &today);
  if (time.hour < 0) {
    const int period = time.minute < 0 ? 60 : 3600;
    const int ahead = (time.minute < 0 ? 0 : time.minute - today.tm_min) * 60 + time.second - today.tm_sec;
    return unix_seconds + (ahead > 0 ? ahead : ahead + period);
  }
  // By the calendar, since a day may have 23 or 25 hours.
  for (int days = 0;; ++days) {
    tm wanted = today;
    wanted.tm_mday += days;
    wanted.tm_hour = time.hour;
    wanted.tm_min = time.minute;
    wanted.tm_sec = time.second;
    wanted.tm_isdst = -1;
    if (const time_t moment = mktime(&wanted); moment > now || days == 2) return moment;
  }
}

Status set_timeout(Options& options, std::string_view text) {
  return set_time(options.sampling.timeout_ns, options.sampling.timeout_at, text);
}

Status set_loop(Options& options, std::string_view text) {
  SamplingOptions& sampling = options.sampling;
  if (Status set = set_time(sampling.loop_ns, sampling.loop_at, text); !set) return set;
  if (sampling.loop_ns == 0 || sampling.loop_ns >= 100 * kMillisecond) return kOk;
  return Error{"a period must be at least 100ms, such as 1h (a bare number is seconds)"};
}

Status set_keep(Options& options, std::string_view text) {
  const Result<uint64_t> count = parse_number(text, 0, 100'000);
  if (!count) return Error{count.error().message + "; 0 keeps all"};
  options.sampling.keep = static_cast<uint32_t>(*count);
  return kOk;
}

}  // namespace hotseam
