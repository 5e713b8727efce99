// Decides how many intervals a CPU sample counts for. Normally that is what its clock measured. If it counted for all
// the CPU time since the last sample, code that runs after a stretch with no tick would be charged for that stretch. A
// sample is corrected only when the counts differ from the exact CPU clocks by more than chance explains.
//
// It is safe in a signal handler.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <utility>

namespace hotseam::agent {

// All but `origin_ns` are in intervals.
struct CpuAccount {
  std::atomic<int64_t> origin_ns;  // on the thread's CPU clock; an interval falls due at each multiple after it
  std::atomic<int64_t> counted;
  int64_t trim_position;         // the intervals that `trim` has seen, of all threads that have had this account
  std::atomic<int64_t> balance;  // what was owed when the ledger last looked, less the corrections since
  std::atomic<int64_t> credit;   // how far below 0 `balance` may go, to make up for other threads

  int64_t due(int64_t cpu_ns, int64_t interval_ns) const { return (cpu_ns - origin_ns) / interval_ns; }
  int64_t owed(int64_t cpu_ns, int64_t interval_ns) const { return due(cpu_ns, interval_ns) - counted; }
};

// The account that threads with few samples share, since each alone cannot tell chance from lost samples.
struct SharedAccount {
  int64_t tolerance;
  int64_t tick = 1;  // what a tick's sample stands for
  std::atomic<int64_t> balance;
  std::atomic<int64_t> made_up;  // all corrections so far

  static int64_t beyond(int64_t amount, int64_t limit) { return amount - std::clamp(amount, -limit, limit); }
  // What a thread is owed beyond the tolerance is corrected by its own samples, so it is not shared.
  int64_t shared_part(int64_t amount) const { return std::clamp(amount, -tolerance, tolerance); }

  // perf_event skips an interval whenever its interrupt is late, and the few ticks in the kernel vary by chance. So
  // every eighth interval that they measure counts for 0, 1 or 2, whichever brings the thread nearer to its CPU clock.
  // That is too few to hide much kernel time. `owed` gives the intervals that the thread's samples have not counted.
  template <class Owed>
  int64_t trim(CpuAccount& own, int64_t measured, bool is_tick, Owed owed) {
    const int64_t before = std::exchange(own.trim_position, own.trim_position + measured);
    if (before / 8 == own.trim_position / 8) return measured;
    const auto step = [&](int64_t debt) -> int64_t { return debt > tick + 1 ? 1 : debt < -tick ? -1 : 0; };
    // The debt grows from tick to tick. Taking its low point would move time from the kernel to user mode.
    const int64_t debt = owed() - measured + std::min(measured, tick) / 2 + 1;
    int64_t correction = step(debt);
    // A larger difference is seldom chance. It comes from ticks, which see too much or too little of short bursts.
    if (is_tick) correction = std::clamp(correction + beyond(debt, 3 * tick), -measured, measured);
    if (correction == 0 && own.credit != 0) {
      // A new thread makes up for threads that have ended.
      balance -= correction = step(balance);
    } else if (const int64_t old = own.balance; correction * old > 0) {
      // The balances do not include what became owed after they were computed.
      const int64_t rest = beyond(old, std::abs(correction));
      own.balance -= old - rest;
      balance -= shared_part(old) - shared_part(rest);
    }
    return measured + correction;
  }

  // What a sample of `measured` intervals counts for. Only ticks can miss much time, so only theirs make up for that.
  template <class Owed>
  uint32_t count(CpuAccount& own, int64_t measured, bool is_tick, Owed owed) {
    constexpr int64_t kMostAdded = 3;
    const int64_t own_balance = own.balance;
    int64_t correction = beyond(own_balance, tolerance);
    const bool is_shared = correction == 0 && is_tick;
    if (is_shared)
      correction = std::clamp(beyond(balance, tolerance), own_balance - tolerance,
                              std::max<int64_t>(own_balance + own.credit, 0));
    correction = std::clamp(correction, -measured, is_tick ? kMostAdded * measured : 0);
    // The balance may have been computed during a long system call, whose time this sample has measured itself.
    if (correction > 0) correction = std::clamp<int64_t>(owed() - measured + own.credit, 0, correction);
    if (correction != 0) {
      made_up += correction;
      own.balance -= correction;
      if (is_shared) balance -= correction;
    }
    own.counted += measured + correction;
    return static_cast<uint32_t>(measured + correction);
  }
};

}  // namespace hotseam::agent
