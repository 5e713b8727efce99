#pragma once

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

inline bool may_open_perf_event(bool counts_kernel) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_CPU_CLOCK;
  event.exclude_kernel = !counts_kernel;
  const auto fd = static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, 0));
  return fd >= 0 && close(fd) == 0;
}
