// The counters that a JVM publishes in /tmp/hsperfdata_USER/PID, which can be read without the right to trace it.
#pragma once

#include <map>

#include "cli/attach/target.hpp"

namespace hotseam::cli {

// The counters that are texts, by name.
using PerfTexts = std::map<std::string, std::string>;

// As far as the bytes make sense. Nothing until the JVM has marked them as ready.
PerfTexts parse_perf_data(std::string_view bytes);

// Nothing with -XX:-UsePerfData or -XX:+PerfDisableSharedMem.
PerfTexts read_perf_data(const Target& target);

}  // namespace hotseam::cli
