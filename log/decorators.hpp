// The bracketed fields before each line.
#pragma once

#include <bitset>
#include <string>

#include "log/tags.hpp"

namespace hotseam::xlog {

// In the order in which they are printed.
enum class Decorator : uint8_t {
  time,
  utctime,
  uptime,
  timemillis,
  uptimemillis,
  timenanos,
  uptimenanos,
  hostname,
  pid,
  tid,
  level,
  tags
};

struct DecoratorName {
  std::string_view full;
  std::string_view brief;
};

constexpr auto kDecoratorNames = std::to_array<DecoratorName>({
    {"time", "t"},
    {"utctime", "utc"},
    {"uptime", "u"},
    {"timemillis", "tm"},
    {"uptimemillis", "um"},
    {"timenanos", "tn"},
    {"uptimenanos", "un"},
    {"hostname", "hn"},
    {"pid", "p"},
    {"tid", "ti"},
    {"level", "l"},
    {"tags", "tg"},
});

using Decorators = std::bitset<kDecoratorNames.size()>;

// When and on which thread something happened.
struct Origin {
  uint64_t time_ns;  // CLOCK_MONOTONIC
  uint32_t tid;

  static Origin here();
};

// Pads each field to the widest that it has been, so there is one for each output.
class LineDecorator {
 public:
  LineDecorator(Decorators decorators, uint64_t start_ns) : decorators_(decorators), start_ns_(start_ns) {}

  std::string prefix(const Origin& origin, Level level, std::string_view tag_set);

 private:
  std::string field(Decorator decorator, const Origin& origin, Level level, std::string_view tag_set) const;

  Decorators decorators_;
  uint64_t start_ns_;
  std::array<size_t, kDecoratorNames.size()> widths_{};
  uint64_t last_time_ns_ = 0;
  uint64_t last_unix_ns_ = 0;
};

}  // namespace hotseam::xlog
