#pragma once

#include "recording/run_info.hpp"

namespace hotseam::test {

// A run that samples CPU time.
inline recording::RunInfo run_of(int64_t start_unix_ns, uint32_t pid, uint64_t interval_ns) {
  return {.start_unix_ns = start_unix_ns, .pid = pid, .events = {{interval_ns}}};
}

}  // namespace hotseam::test
