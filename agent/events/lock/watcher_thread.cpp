#include "agent/events/lock/watcher_thread.hpp"

#include <sys/prctl.h>

#include <random>

#include "agent/signal/gate.hpp"
#include "base/units.hpp"

namespace hotseam::agent {

void WatcherThread::run() {
  constexpr uint64_t kBusyPeriodNs = kMillisecond;
  // Once no watched wait has begun or ended for a second.
  constexpr uint64_t kQuietPeriodNs = 10 * kMillisecond;
  constexpr uint64_t kLongestPeriodNs = kSecond;
  // The rounds get a fiftieth of a processor.
  constexpr uint64_t kTimeShare = 50;
  // With timer slack, the kernel would wake this thread together with others, just as their waits begin and end.
  prctl(PR_SET_TIMERSLACK, 1);
  uint64_t changed_ns = monotonic_ns();
  // At fixed times, a thread whose work repeats in step would always be seen at the same point.
  std::minstd_rand random(changed_ns);
  uint64_t cost_ns = 0;
  uint64_t cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
  for (std::unique_lock lock(mutex_);;) {
    const uint64_t shortest_ns = monotonic_ns() - changed_ns < kSecond ? kBusyPeriodNs : kQuietPeriodNs;
    const uint64_t period_ns = std::clamp(cost_ns * kTimeShare, shortest_ns, kLongestPeriodNs);
    stopped_.wait_for(lock, std::chrono::nanoseconds(period_ns / 2 + random() % period_ns));
    const Gate gate(sampler_);
    if (is_stopped_ || !gate.is_open()) return;
    if (watcher_.make_round()) changed_ns = monotonic_ns();
    // An average, since a period that followed from what the last round saw would bias the next.
    const uint64_t before_ns = std::exchange(cpu_ns, read_clock(CLOCK_THREAD_CPUTIME_ID));
    cost_ns = (15 * cost_ns + cpu_ns - before_ns) / 16;
  }
}

void WatcherThread::send_unfinished(bool all, const WaitWatcher::MakeRoom& make_room) {
  const std::lock_guard lock(mutex_);
  const Gate gate(sampler_);
  if (gate.is_open()) watcher_.send_unfinished(all, make_room);
}

// It takes no lock, which the thread would hold for ever if it were the one that crashed.
void WatcherThread::stop() {
  is_stopped_ = true;
  stopped_.notify_all();
}

}  // namespace hotseam::agent
