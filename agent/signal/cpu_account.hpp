// A sample counts for the intervals that its clock has measured, whatever the thread has used. Were it to count for all
// the time since the last one, the work that follows a stretch with no tick would get that stretch too. Only when the
// samples stray from the CPU clocks by more than chance explains do they count for more or less.
// It keeps to the rules of a signal handler.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace hotseam::agent {

// All but `origin_ns` are in intervals.
struct CpuAccount {
  std::atomic<int64_t> origin_ns;  // on the thread's CPU clock; an interval falls due at each multiple after it
  std::atomic<int64_t> counted;
  uint32_t perf_samples;         // of the threads that have had this account
  int64_t measured;              // by its clocks, before corrections
  std::atomic<int64_t> balance;  // what was owed when the ledger last looked, less the corrections since
  std::atomic<int64_t> credit;   // how far below 0 that may go, as its samples stand in for those of other threads

  int64_t due(int64_t cpu_ns, int64_t interval_ns) const { return (cpu_ns - origin_ns) / interval_ns; }
  int64_t owed(int64_t cpu_ns, int64_t interval_ns) const { return due(cpu_ns, interval_ns) - counted; }
};

// Threads that get few samples share this, since each alone cannot tell chance from loss.
struct SharedAccount {
  int64_t tolerance;
  int64_t tick = 1;  // what a tick's sample stands for
  std::atomic<int64_t> balance;
  std::atomic<int64_t> made_up;  // all corrections so far

  int64_t beyond_tolerance(int64_t amount) const { return amount - std::clamp(amount, -tolerance, tolerance); }

  // perf_event skips an interval whenever its interrupt is late, and the few ticks in the kernel stray by chance. So
  // one of its samples in eight counts for 0, 1 or 2, whichever brings the thread nearer to its CPU clock. That is too
  // few to hide much time in the kernel. `owed` gives the intervals that are due to the thread.
  template <class Owed>
  int64_t trim(CpuAccount& own, Owed owed) {
    if (++own.perf_samples % 8 != 0) return 0;
    const auto step = [&](int64_t debt) -> int64_t { return debt > tick + 1 ? 1 : debt < -tick ? -1 : 0; };
    int64_t correction = step(owed());
    // A young thread stands in for those that have ended.
    if (correction == 0 && own.credit != 0) balance -= correction = step(balance);
    // A debt that is newer than the balance is not in it.
    if (correction * own.balance > 0) own.balance -= correction;
    return correction;
  }

  // What a sample of `measured` intervals counts for. Only ticks can miss much time, so only theirs make up for that.
  uint32_t count(CpuAccount& own, int64_t measured, bool is_tick) {
    constexpr int64_t kMostAdded = 3;
    const int64_t own_balance = own.balance;
    int64_t correction = beyond_tolerance(own_balance);
    const bool is_shared = correction == 0 && is_tick;
    if (is_shared)
      correction = std::clamp(beyond_tolerance(balance), own_balance - tolerance,
                              std::max<int64_t>(own_balance + own.credit, 0));
    correction = std::clamp(correction, -measured, is_tick ? kMostAdded * measured : 0);
    if (correction != 0) {
      made_up += correction;
      own.balance -= correction;
      if (is_shared) balance -= correction;
    }
    own.measured += measured;
    own.counted += measured + correction;
    return static_cast<uint32_t>(measured + correction);
  }
};

}  // namespace hotseam::agent
