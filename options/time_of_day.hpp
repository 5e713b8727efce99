#pragma once

#include "options/options.hpp"

namespace hotseam {

// "hh:mm:ss" or "hh:mm". The hour, or the hour and the minute, may be "*".
Result<TimeOfDay> parse_time_of_day(std::string_view text);
std::string format_time_of_day(const TimeOfDay& time);

// The first moment later than `unix_seconds` at which the local clock shows that time.
int64_t next_occurrence(const TimeOfDay& time, int64_t unix_seconds);

// The setters of the options timeout=, loop= and keep=.
Status set_timeout(Options& options, std::string_view text);
Status set_loop(Options& options, std::string_view text);
Status set_keep(Options& options, std::string_view text);

}  // namespace hotseam
