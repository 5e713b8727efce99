#include "agent/clocks/signal_sources.hpp"

#include <sys/ioctl.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>

#include "agent/signal/kernel_chain.hpp"
#include "agent/signal/signal_stacks.hpp"
#include "log/xlog.hpp"

namespace hotseam::agent {
namespace {

// The kernel's shortest period for a software clock.
constexpr int64_t kShortestPeriodNs = 10'000;
// A sixteenth of the mappings that a process may have by default.
constexpr size_t kMostMappings = 4096;

void delete_cpu_timer(int timer) {
  if (timer >= 0) unwind::system_call(SYS_timer_delete, timer);
}

}  // namespace

int64_t tick_ns() {
  timespec tick{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return tick.tv_nsec;
}

int64_t cpu_clock_step_ns() {
  constexpr int64_t kCoarseStepNs = 10'000'000;
  const auto is_whole = [] { return read_clock(CLOCK_THREAD_CPUTIME_ID) % kCoarseStepNs == 0; };
  const bool first_is_whole = is_whole();
  return first_is_whole && is_whole() ? kCoarseStepNs : 1;
}

void SignalSources::clear(ThreadClock& clock) {
  clock.timer = clock.perf_fd = clock.closed_fd = clock.counter.fd = clock.wall.event.fd = clock.wall.timer = -1;
  clock.perf_until_ns = clock.perf_aims_at_ns = 0;
  clock.perf_misses = 0;
}

void SignalSources::start(uint16_t slot, int64_t cpu_ns) {
  if (kind_.samples_cpu) start_cpu_clock(slot, cpu_ns);
  if (kind_.named.kind == nullptr) return;
  ThreadClock& clock = sampler_.tables.clocks[slot];
  if (open_counter(slot, clock.counter, kind_.named)) {
    ioctl(clock.counter.fd, PERF_EVENT_IOC_ENABLE, 0);
  } else if (is_alive(clock.tid)) {
    ++counts_.uncounted;
  }
}

void SignalSources::start_cpu_clock(uint16_t slot, int64_t cpu_ns) {
  ThreadClock& clock = sampler_.tables.clocks[slot];
  const int tid = clock.tid;
  const int64_t interval_ns = sampler_.interval_ns;
  const int64_t first_period_ns = interval_ns - (cpu_ns - clock.account.origin_ns) % interval_ns;
  if constexpr (!unwind::kRegistersShowKernelVisit) clock.kernel_ticks_ns = kernel_ticks_ns(tid);
  // The timer comes first and goes last, so that it samples what the perf events cost.
  if (!kind_.user_time_only) clock.timer = create_cpu_timer(tid, kind_.signal, slot);
  const int64_t step_ns = sampler_.cpu_clock_step_ns;
  arm_cpu_timer(clock.timer, (first_period_ns + step_ns - 1) / step_ns * step_ns, interval_ns);
  if (kind_.uses_perf_event) start_perf_event(slot, cpu_ns, first_period_ns);
  const bool is_all_by_perf_event = clock.perf_until_ns == INT64_MAX;
  if (kind_.signals_in_kernel && is_all_by_perf_event) delete_cpu_timer(std::exchange(clock.timer, -1));
  if (kind_.has_kernel_frames && !kind_.signals_in_kernel && mappings_ < kMostMappings) {
    // Its ring keeps it alive, so it takes no descriptor.
    clock.perf_ring = ring_for(open_perf_event(ClockKind::kernel_chain_event(interval_ns), tid));
  }
  if (clock.perf_ring != 0) ++mappings_;
  if (kind_.uses_perf_event && !is_all_by_perf_event && clock.timer >= 0) ++counts_.on_timers;
  if (!is_all_by_perf_event && clock.timer < 0 && is_alive(tid)) ++counts_.unwatched;
  HOTSEAM_XLOG(debug, "sampler+thread",
               "thread " + std::to_string(tid) +
                   (is_all_by_perf_event ? " added, on perf_event"
                    : clock.timer >= 0   ? " added, on a CPU timer"
                                         : " has no clock"));
}

void SignalSources::start_perf_event(uint16_t slot, int64_t cpu_ns, int64_t first_period_ns) {
  ThreadClock& clock = sampler_.tables.clocks[slot];
  first_period_ns = std::max(first_period_ns, kShortestPeriodNs);
  UniqueFd fd = open_perf_event(kind_.signalling_event(first_period_ns), clock.tid);
  if (!fd) return;
  if (kind_.signals_in_kernel && kind_.has_kernel_frames) clock.perf_ring = ring_for(fd);
  // Opening it has taken some of the thread's time.
  clock.perf_aims_from_ns = std::max<int64_t>(read_clock(cpu_clock_of(clock.tid)), cpu_ns);
  clock.perf_aims_at_ns = clock.perf_aims_from_ns + first_period_ns;
  if (!may_keep(fd.get())) return start_without_descriptor(slot, std::move(fd));
  sampler_.tables.clock_of_fd[fd.get()] = slot;
  clock.perf_until_ns = INT64_MAX;
  clock.perf_fd = fd.release();
  ioctl(clock.perf_fd, PERF_EVENT_IOC_ENABLE, 0);
}

// A perf_event keeps signalling after its descriptor is closed, as long as a page of it is mapped. But its period can
// no longer be changed. So at a short interval, it gets the regular period from the start. At a long interval, it
// signals only once, with POLL_HUP. That covers a short-lived thread, and the CPU timer samples the rest.
void SignalSources::start_without_descriptor(uint16_t slot, UniqueFd fd) {
  SamplerTables& tables = sampler_.tables;
  ThreadClock& clock = tables.clocks[slot];
  const auto low_tid = static_cast<uint16_t>(clock.tid);
  const ThreadClock& other = tables.clocks[tables.clock_of_tid[low_tid]];
  const bool is_taken = other.closed_fd >= 0 && static_cast<uint16_t>(other.tid) == low_tid;
  const bool signals_once = sampler_.interval_ns >= tick_ns();
  if (mappings_ >= kMostMappings || is_taken || (signals_once && kind_.user_time_only)) return;
  if (!signals_once && ioctl(fd.get(), PERF_EVENT_IOC_PERIOD, &sampler_.interval_ns) != 0) return;
  if (clock.perf_ring == 0) {
    void* page = mmap(nullptr, unwind::page_size(), PROT_READ, MAP_SHARED, fd.get(), 0);
    if (page == MAP_FAILED) return;
    clock.perf_page = page;
    ++mappings_;
  }
  tables.clock_of_tid[low_tid] = slot;
  if (!signals_once) clock.perf_aims_at_ns = 0;
  clock.perf_until_ns = signals_once ? clock.perf_aims_from_ns + sampler_.interval_ns : INT64_MAX;
  clock.closed_fd = fd.get();
  ioctl(fd.get(), signals_once ? PERF_EVENT_IOC_REFRESH : PERF_EVENT_IOC_ENABLE, signals_once ? 1 : 0);
}

bool SignalSources::open_counter(uint16_t slot, PerfCounter& counter, const PerfRequest& request) {
  UniqueFd fd = open_perf_event(request, sampler_.tables.clocks[slot].tid);
  if (!fd || !may_keep(fd.get()) || ioctl(fd.get(), PERF_EVENT_IOC_ID, &counter.id) != 0) return false;
  sampler_.tables.clock_of_fd[fd.get()] = slot;
  counter.accounted = 0;
  if (request.with_kernel_frames) counter.ring = ring_for(fd);
  counter.fd = fd.release();
  return true;
}

unwind::Address SignalSources::ring_for(const UniqueFd& fd) {
  const unwind::Address ring = fd ? map_perf_ring(fd.get()) : 0;
  if (ring == 0 && errno != ENODEV && errno != ESRCH)
    ++counts_.without_ring;  // these two mean that the thread has ended
  return ring;
}

bool SignalSources::ask_for_wall_sample(uint16_t slot) {
  ThreadClock& clock = sampler_.tables.clocks[slot];
  WallRequest& wall = clock.wall;
  wall.asked_ns = monotonic_ns();
  if (wall.timer < 0) wall.timer = create_cpu_timer(clock.tid, kind_.signal, slot | kWallTimer);
  if (kind_.asks_by_perf_event && wall.event.fd < 0) {
    wall.event_is_armed = false;
    open_counter(slot, wall.event, {&kCpuClockEvent, WallRequest::kDelayNs, kind_.signal, true});
  }
  // Each call allows one more signal.
  if (wall.event.value() && !wall.event_is_armed.exchange(true)) {
    ioctl(wall.event.fd, PERF_EVENT_IOC_RESET, 0);
    ioctl(wall.event.fd, PERF_EVENT_IOC_PERIOD, &WallRequest::kDelayNs);
    ioctl(wall.event.fd, PERF_EVENT_IOC_REFRESH, 1);
  }
  return arm_cpu_timer(wall.timer, sampler_.cpu_clock_step_ns) || wall.event.fd >= 0;
}

void SignalSources::stop(uint16_t slot) {
  ThreadClock& clock = sampler_.tables.clocks[slot];
  delete_cpu_timer(clock.wall.timer.exchange(-1));
  clock.wall.ticks_to_wait = 0;
  clock.closed_fd = -1;
  mappings_ -= (clock.perf_page != nullptr ? 1 : 0) + (clock.perf_ring != 0 ? 1 : 0);
  if (clock.perf_page != nullptr) munmap(std::exchange(clock.perf_page, nullptr), unwind::page_size());
  close_perf_event(clock.perf_fd, clock.perf_ring);
  close_perf_event(clock.counter.fd, clock.counter.ring);
  close_perf_event(clock.wall.event.fd, clock.wall.event.ring);
  delete_cpu_timer(std::exchange(clock.timer, -1));
}

}  // namespace hotseam::agent
