#include "recording/clock_window.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <set>

#include "base/text.hpp"

namespace hotseam::recording {
namespace {

constexpr int64_t kSecondsInDay = 86'400;
constexpr auto kNsInSecond = static_cast<int64_t>(kSecond);

int64_t zone_seconds_at(const ClockTime& time, time_t unix_seconds) {
  tm local{};
  localtime_r(&unix_seconds, &local);
  return time.zone_seconds.value_or(local.tm_gmtoff);
}

// "2026-03-28T14:03:20+01:00", in the zone of `like`.
std::string format_moment(int64_t unix_seconds, const ClockTime& like) {
  const int64_t zone = zone_seconds_at(like, unix_seconds);
  const time_t shifted = unix_seconds + zone;
  const time_t distance = std::abs(zone);
  const auto format = [](const char* form, time_t seconds) {
    tm parts{};
    std::array<char, 64> text{};
    return std::string(text.data(), strftime(text.data(), text.size(), form, gmtime_r(&seconds, &parts)));
  };
  return format("%FT%T", shifted) + (zone == 0 ? "Z" : format(zone < 0 ? "-%H:%M" : "+%H:%M", distance));
}

// The whole seconds at which the clock shows that time: on its day, or else on each day near the run. Where summer time
// ends a day has two, and where it begins none.
std::set<int64_t> occurrences(const ClockTime& time, int64_t start, int64_t end) {
  std::set<int64_t> found;
  const int64_t first_day = time.day.value_or(start / kSecondsInDay - 2);
  // A few days are enough to tell that it is ambiguous.
  const int64_t last_day = time.day.value_or(std::min(end / kSecondsInDay + 2, first_day + 7));
  for (int64_t day = first_day; day <= last_day; ++day) {
    const int64_t face = day * kSecondsInDay + static_cast<int64_t>(time.since_midnight_ns / kSecond);
    for (const int64_t near : {face - kSecondsInDay, face + kSecondsInDay}) {
      const int64_t zone = zone_seconds_at(time, near);
      if (zone_seconds_at(time, face - zone) == zone) found.insert(face - zone);
    }
  }
  return found;
}

Result<uint64_t> offset_of(const ClockTime& time, const RunInfo& run, bool is_from) {
  constexpr int64_t kLatest = int64_t{100'000} * kSecondsInDay;
  const int64_t end_ns = run.unix_ns_at(run.duration_ns);
  const int64_t start = run.start_unix_ns / kNsInSecond;
  const int64_t end = end_ns / kNsInSecond;
  if (start <= 0 || end < start || end > kLatest) {
    return Error{"does not say when it began; give a time after the start, such as 90s, for " + quote(time.text)};
  }
  const std::string span = "lasts from " + format_moment(start, time) + " to " + format_moment(end, time);
  const std::set<int64_t> found = occurrences(time, start, end);
  if (found.empty())
    return Error{span + ", and the local clock skipped " + quote(time.text) + "; add a zone, such as Z"};
  const auto distance = [&](int64_t moment) { return std::max({start - moment, moment - end, int64_t{0}}); };
  const int64_t nearest = *std::ranges::min_element(found, {}, distance);
  if (std::ranges::count(found, 0, distance) > 1) {
    return Error{span + ", so " + quote(time.text) + " came more than once; write it in full, as in " +
                 format_moment(nearest, time)};
  }
  const int64_t unix_ns = nearest * kNsInSecond + static_cast<int64_t>(time.since_midnight_ns % kSecond);
  if (is_from ? unix_ns > end_ns : unix_ns < run.start_unix_ns) {
    return Error{span + ", so it has nothing " + (is_from ? "after " : "before ") + format_moment(nearest, time) +
                 "; check the zone, or write a time after the start, such as 90s"};
  }
  return run.offset_ns_at(unix_ns);
}

}  // namespace

Result<ViewOptions> with_offsets(ViewOptions view, const RunInfo& run) {
  const Result<uint64_t> from_ns = view.from_clock ? offset_of(*view.from_clock, run, true) : view.from_ns;
  if (!from_ns) return from_ns.error();
  const Result<uint64_t> to_ns = view.to_clock ? offset_of(*view.to_clock, run, false) : view.to_ns;
  if (!to_ns) return to_ns.error();
  view.from_ns = *from_ns;
  view.to_ns = *to_ns;
  return view;
}

}  // namespace hotseam::recording
