#pragma once

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

#include "agent/signal/cpu_account.hpp"
#include "agent/signal/perf_counter.hpp"
#include "agent/signal/tick_weights.hpp"
#include "unwind/arch.hpp"

namespace hotseam::agent {

// 0 if the clock is gone, as a thread's is once it has ended.
inline uint64_t read_clock(clockid_t clock) {
  timespec now{};
  unwind::system_call(SYS_clock_gettime, clock, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

// With no system call.
inline uint64_t monotonic_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

inline timespec timespec_of(uint64_t ns) {
  return {static_cast<time_t>(ns / 1'000'000'000), static_cast<long>(ns % 1'000'000'000)};
}

// The kernel's encoding of a thread's clocks. pthread_getcpuclockid would need a pthread_t.
constexpr clockid_t thread_clock(int tid, unsigned kind) {
  return static_cast<clockid_t>(~static_cast<unsigned>(tid) << 3 | 4 | kind);
}

// The thread's exact CPU clock.
constexpr clockid_t cpu_clock_of(int tid) {
  return thread_clock(tid, 2);
}

// A clock that advances by one kernel tick whenever a tick finds the thread running. A timer on it samples all parts of
// a burst of work alike. A timer on the exact clock fires at the next tick, and so favours the end of the burst.
constexpr clockid_t tick_clock_of(int tid) {
  return thread_clock(tid, 0);
}

// The part of the tick clock that was spent in the kernel.
inline uint64_t kernel_ticks_ns(int tid) {
  const uint64_t user_ns = read_clock(thread_clock(tid, 1));
  return read_clock(tick_clock_of(tid)) - user_ns;
}

// With no system call; -1 if it is not known. A thread that the C library did not start may have another's record.
inline int own_tid_by_c_library() {
  clockid_t clock = 0;
  pthread_getcpuclockid(pthread_self(), &clock);
  return ~(clock >> 3);
}

// The kernel signals on the thread's way back to user mode, so no system call is cut short. The signal carries `value`.
// It is not armed yet; -1 if there is none to be had.
inline int create_cpu_timer(int tid, int signal, uint32_t value) {
  sigevent event{};
  event.sigev_value.sival_int = static_cast<int>(value);
  event.sigev_signo = signal;
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = tid;
  int timer = -1;
  return unwind::system_call(SYS_timer_create, tick_clock_of(tid), &event, &timer) == 0 ? timer : -1;
}

// A relative time cannot have passed already. If it had, the kernel would signal at once, wherever the thread is.
inline bool arm_cpu_timer(int timer, uint64_t first_ns, uint64_t period_ns = 0) {
  const itimerspec times{timespec_of(period_ns), timespec_of(first_ns)};
  return timer >= 0 && unwind::system_call(SYS_timer_settime, timer, 0, &times, 0) == 0;
}

// How a running thread is asked for a wall-clock sample. The perf event comes soon, but only in user mode.
struct WallRequest {
  static constexpr uint64_t kDelayNs = 100'000;

  std::atomic<int> timer;  // -1 until it is needed
  PerfCounter event;
  std::atomic<bool> event_is_armed;
  std::atomic<uint64_t> asked_ns;  // on the monotonic clock
  std::atomic<int> ticks_to_wait;  // ticks left to find the thread in the kernel, where it was when asked
};

// What drives one thread's samples.
struct ThreadClock {
  std::atomic<int> tid;        // 0: the slot is free
  std::atomic<int> perf_fd;    // -1 unless perf_event drives it, and has its descriptor
  std::atomic<int> closed_fd;  // what a perf_event that has given up its descriptor still names in its signals, or -1
  void* perf_page;             // keeps such a perf_event alive
  int timer;                   // -1 for none
  uint64_t signal_stack;       // its lowest address, or 0
  // The `_ns` fields here are on the thread's CPU clock.
  int64_t perf_aims_from_ns;
  int64_t perf_until_ns;       // from then on, the timer samples user mode too
  int64_t perf_aims_at_ns;     // 0 once the perf_event has its regular period
  int perf_misses;             // signals that came too late for the time aimed at
  int64_t throttled_until_ns;  // 0, or until then no stack is walked
  CpuAccount account;
  TickWeights ticks;
  long sleeps;         // by the kernel's count, at its last tick that was a sample
  uint32_t postponed;  // intervals for the next sample
  bool last_walk_was_slow;
  std::atomic<bool> lacks_vm_name;
  std::atomic<uint64_t> perf_ring;  // 0 without kernel frames
  uint64_t kernel_ticks_ns;         // the kernel's time that ticks have been matched with

  PerfCounter counter;
  WallRequest wall;
  std::atomic<uint32_t> wall_owed;  // intervals in which it was seen running, for its next signal to account for
  std::atomic<uint64_t> vm_thread;  // a guess at its HotSpot Thread
};

}  // namespace hotseam::agent
