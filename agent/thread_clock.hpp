#pragma once

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

#include "agent/perf/counter.hpp"
#include "unwind/x86_64/system_call.hpp"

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

// The kernel's encoding of a thread's CPU clock. pthread_getcpuclockid would need a pthread_t.
constexpr clockid_t cpu_clock_of(int tid) {
  return static_cast<clockid_t>(~static_cast<unsigned>(tid) << 3 | 6);
}

// With no system call; -1 if it is not known. A thread that the C library did not start may have another's record.
inline int own_tid_by_c_library() {
  clockid_t clock = 0;
  pthread_getcpuclockid(pthread_self(), &clock);
  return ~(clock >> 3);
}

// Its signal carries `value`. It is not armed yet; -1 if there is none to be had.
inline int create_cpu_timer(int tid, int signal, uint32_t value) {
  sigevent event{};
  event.sigev_value.sival_int = static_cast<int>(value);
  event.sigev_signo = signal;
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = tid;
  int timer = -1;
  return unwind::system_call(SYS_timer_create, cpu_clock_of(tid), &event, &timer) == 0 ? timer : -1;
}

// What drives one thread's samples, and how much of its CPU time they stand for so far.
struct ThreadClock {
  std::atomic<int> tid;        // 0: the slot is free
  std::atomic<int> perf_fd;    // -1 unless perf_event drives it, and has its descriptor
  std::atomic<int> closed_fd;  // what a perf_event that has given up its descriptor still names in its signals, or -1
  int timer;                   // -1 unless a timer does
  std::atomic<bool> in_first_period;
  std::atomic<int64_t> next_due_ns;  // on the thread's CPU clock
  int64_t rests_until_ns;            // there too; until then no stack is walked
  std::atomic<bool> lacks_vm_name;
  std::atomic<uint64_t> perf_ring;  // of `perf_fd`; 0 without kernel frames

  // With these the handler can often do without reading the thread's CPU clock.
  uint64_t last_signal_ns;  // on the monotonic clock
  int64_t last_cpu_ns;
  int64_t estimates_until_ns;  // on the thread's CPU clock

  PerfCounter counter;
  std::atomic<uint32_t> wall_owed;  // intervals in which it was seen running, for its next signal to account for
  std::atomic<uint64_t> vm_thread;  // what may be the JVM's record of it

  // The intervals that have fallen due by `cpu_ns`, which the caller must now account for. Signals merge while they
  // are blocked, timers tick coarsely, and perf_event counts time that a hypervisor stole: only the clock is exact.
  uint32_t take_due(int64_t cpu_ns, int64_t interval_ns) {
    int64_t due = next_due_ns.load(std::memory_order_relaxed);
    if (cpu_ns < due) return 0;
    const int64_t count = (cpu_ns - due) / interval_ns + 1;
    return next_due_ns.compare_exchange_strong(due, due + count * interval_ns) ? static_cast<uint32_t>(count) : 0;
  }
};

}  // namespace hotseam::agent
