// Opens and closes the perf events that signal a thread.
#pragma once

#include "agent/signal/sampler.hpp"
#include "base/file.hpp"
#include "base/perf_events.hpp"

namespace hotseam::agent {

struct PerfRequest {
  const PerfEventKind* kind = nullptr;
  uint64_t period = 0;
  int signal = 0;  // 0: no signal; the event only writes kernel stacks to its ring
  bool user_mode_only = false;
  bool with_kernel_frames = false;
};

inline constexpr PerfEventKind kCpuClockEvent{"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, 0};

// An event that signals starts disabled. On failure, errno tells why.
UniqueFd open_perf_event(const PerfRequest& request, int tid);
// Whether the application can spare this descriptor.
bool may_keep(int fd);
// Where kernel frames are read from. 0 if no more memory may be locked.
unwind::Address map_perf_ring(int fd);
void close_perf_event(std::atomic<int>& fd, std::atomic<unwind::Address>& ring);

// Tries the event on the current thread, and settles for user mode where the kernel allows no more.
Result<PerfRequest> choose_named_event(std::string_view name, uint64_t period, bool user_mode_only, int signal);

// Why kernel frames cannot be recorded or named. Empty if they can.
std::string obstacle_to_kernel_frames(PerfRequest request);

}  // namespace hotseam::agent
