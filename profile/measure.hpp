// What a profile's counts stand for, and the words that go with them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "options/options.hpp"
#include "recording/recording.hpp"

namespace hotseam {

struct Measure {
  Event event = Event::cpu;
  std::string title;
  std::string_view one = "sample";  // what is counted
  std::string_view many = "samples";
  std::string_view unit;  // what a count amounts to: "ns", "bytes", "events", or empty if it is only a count
  uint64_t units_per_count = 1;
  bool is_by_amount = false;  // a sample counts for its amount, so the counts are in `unit` already
  uint32_t decimals = 0;      // counts are in tenths, hundredths and so on, where another tool's file had fractions

  std::string_view labels_title;  // the rest are for the summary's tables; this one is empty if there are no labels
  std::string_view label_name;
  std::string_view kinds_title;
  std::string_view functions_title;
  std::string_view lines_title;
  EventKind::Claim claim;

  // What `total` makes of a count, and the name of that.
  uint64_t amount(uint64_t count, bool total) const { return total ? count * units_per_count : count; }
  std::string_view amount_name(bool total) const;

  // What the counts are counts of, in a sentence: "samples", "time" or "bytes".
  std::string_view noun() const { return amount_name(false); }
  // A count in a table: "1,234", or "1.2 MiB" where that is easier to read and `total` does not ask for every digit.
  std::string format(uint64_t count, bool total) const;
  std::string format_amount(uint64_t amount) const;
  // How many counts make one sample: 1, or 100 if they are in hundredths.
  uint64_t counts_per_sample() const;
};

// "1.2 MiB", "3.40 s" or "1,234 events"
std::string format_amount(std::string_view unit, uint64_t amount);

// For collapsed stacks, only `total` goes by amount. For people, so does an event whose samples differ in weight.
Measure measure_of(const recording::RunData& data, const ViewOptions& options, Format format = Format::text);

}  // namespace hotseam
