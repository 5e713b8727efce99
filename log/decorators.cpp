#include "log/decorators.hpp"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <ctime>

#include "base/thread_id.hpp"
#include "base/units.hpp"

namespace hotseam::xlog {
namespace {

uint64_t now_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * kSecond + now.tv_nsec;
}

std::string thousandths(uint64_t nanoseconds) {
  return "." + std::to_string(1000 + nanoseconds % kSecond / kMillisecond).substr(1);
}

std::string iso_8601(uint64_t unix_ns, tm* (*break_down)(const time_t*, tm*)) {
  const auto seconds = static_cast<time_t>(unix_ns / kSecond);
  tm parts{};
  break_down(&seconds, &parts);
  std::array<char, 32> date{};
  std::array<char, 8> zone{};
  strftime(date.data(), date.size(), "%Y-%m-%dT%H:%M:%S", &parts);
  strftime(zone.data(), zone.size(), "%z", &parts);
  return date.data() + thousandths(unix_ns) + zone.data();
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 2> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

Origin Origin::here() {
  return {now_on(CLOCK_MONOTONIC), static_cast<uint32_t>(own_tid())};
}

std::string LineDecorator::prefix(const Origin& origin, Level level, std::string_view tag_set) {
  // Once for an event, so that its lines agree.
  if (origin.time_ns != last_time_ns_) {
    last_time_ns_ = origin.time_ns;
    last_unix_ns_ = now_on(CLOCK_REALTIME) - now_on(CLOCK_MONOTONIC) + origin.time_ns;
  }
  std::string text;
  for (size_t i = 0; i < decorators_.size(); ++i) {
    if (!decorators_[i]) continue;
    std::string value = field(static_cast<Decorator>(i), origin, level, tag_set);
    widths_[i] = std::max(widths_[i], value.size());
    value.resize(widths_[i], ' ');
    text.append("[").append(value).append("]");
  }
  return text.empty() ? text : text + " ";
}

std::string LineDecorator::field(Decorator decorator, const Origin& origin, Level level,
                                 std::string_view tag_set) const {
  const uint64_t uptime_ns = origin.time_ns - std::min(start_ns_, origin.time_ns);
  switch (decorator) {
    case Decorator::time:
      return iso_8601(last_unix_ns_, localtime_r);
    case Decorator::utctime:
      return iso_8601(last_unix_ns_, gmtime_r);
    case Decorator::uptime:
      return std::to_string(uptime_ns / kSecond) + thousandths(uptime_ns) + "s";
    case Decorator::timemillis:
      return std::to_string(last_unix_ns_ / kMillisecond) + "ms";
    case Decorator::uptimemillis:
      return std::to_string(uptime_ns / kMillisecond) + "ms";
    case Decorator::timenanos:
      return std::to_string(origin.time_ns) + "ns";
    case Decorator::uptimenanos:
      return std::to_string(uptime_ns) + "ns";
    case Decorator::hostname:
      return host_name();
    case Decorator::pid:
      return std::to_string(getpid());
    case Decorator::tid:
      return std::to_string(origin.tid);
    case Decorator::level:
      return std::string(kLevelNames[static_cast<size_t>(level)]);
    case Decorator::tags:
      break;
  }
  std::string tags(tag_set);
  std::replace(tags.begin(), tags.end(), '+', ',');
  return tags;
}

}  // namespace hotseam::xlog
