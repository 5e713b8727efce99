// What a profile's counts stand for, and the words that go with them. A new kind of event adds its case here.
#pragma once

#include <cstdint>
#include <string_view>

#include "recording/recording.hpp"

namespace hotseam::output {

struct Measure {
  Event event = Event::cpu;
  std::string_view title;
  std::string_view one;  // what is counted
  std::string_view many;
  std::string_view unit;  // what a count amounts to: "ns", "bytes", or empty if it is only a count
  uint64_t units_per_count = 1;

  std::string_view self_caption;  // of the page's legend
  std::string_view kinds_title;   // these three of the summary's tables
  std::string_view functions_title;
  std::string_view lines_title;

  // What `total` makes of a count, and the name of that.
  uint64_t amount(uint64_t count, bool total) const { return total ? count * units_per_count : count; }
  std::string_view amount_name(bool total) const { return total && !unit.empty() ? unit : many; }
};

inline Measure measure_of(const recording::Recording& recording, Event event) {
  if (event == Event::deopt) {
    return {.event = event,
            .title = "Deoptimizations",
            .one = "event",
            .many = "events",
            .self_caption = "Deoptimized code",
            .kinds_title = "Which code was deoptimized",
            .functions_title = "Methods with the most events",
            .lines_title = "Source lines with the most events"};
  }
  return {.event = event,
          .title = "CPU profile",
          .one = "sample",
          .many = "samples",
          .unit = "ns",
          .units_per_count = recording.interval_ns,
          .self_caption = "Self time",
          .kinds_title = "Where the time went",
          .functions_title = "Hottest functions",
          .lines_title = "Hottest source lines"};
}

}  // namespace hotseam::output
