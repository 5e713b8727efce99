// One thread's counter for the perf event named in event=. It is safe in a signal handler.
#pragma once

#include <linux/perf_event.h>

#include <atomic>
#include <optional>

#include "unwind/arch.hpp"

namespace hotseam::agent {

struct PerfCounter {
  std::atomic<int> fd;  // -1 for none
  uint64_t id;
  std::atomic<uint64_t> ring;       // 0 without kernel frames
  std::atomic<uint64_t> accounted;  // by samples, or as the profiler's own

  // The application may have closed the descriptor and got its number for a file that must not be read.
  std::optional<uint64_t> value() const {
    const int number = fd;
    uint64_t word = 0;
    if (number < 0 || unwind::system_call(SYS_ioctl, number, PERF_EVENT_IOC_ID, &word) != 0 || word != id) return {};
    return unwind::system_call(SYS_read, number, &word, sizeof word) == sizeof word ? std::optional(word)
                                                                                    : std::nullopt;
  }

  // The periods that are complete at `now`, which the caller must account for. Signals merge; the counter is exact.
  uint32_t take_due(uint64_t now, uint64_t period) {
    uint64_t before = accounted;
    const auto count = static_cast<uint32_t>(now > before ? (now - before) / period : 0);
    return accounted.compare_exchange_strong(before, before + count * period) ? count : 0;
  }
};

}  // namespace hotseam::agent
