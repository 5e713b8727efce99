#include "agent/clocks/cpu_ledger.hpp"

#include <cmath>

namespace hotseam::agent {

void CpuLedger::end(Thread thread) {
  write_off(thread, thread.owed > 2 * shared_.tolerance ? thread.owed : 0);
  shared_.balance += thread.owed - shared_.shared_part(thread.account->balance);
  owed_to_ended_ += thread.owed;
  counted_for_ended_ += thread.account->counted;
}

void CpuLedger::settle(std::vector<Thread> threads, int64_t credit) {
  const int64_t limit = 2 * shared_.tolerance;
  for (Thread& thread : threads) write_off(thread, std::min<int64_t>(thread.account->balance, thread.owed) - limit);
  write_off_shared(threads, std::min<int64_t>(shared_.balance, shared_debt(threads)) - limit);
  for (const Thread& thread : threads) {
    thread.account->balance = thread.owed;
    thread.account->credit = credit;
  }
  shared_.balance = shared_debt(threads);
}

void CpuLedger::close(std::vector<Thread> threads) {
  int64_t counted = counted_for_ended_ - counted_in_earlier_files_;
  int64_t debt = owed_to_ended_;
  for (Thread& thread : threads) {
    write_off(thread, thread.owed > 2 * shared_.tolerance ? thread.owed : 0);
    counted += thread.account->counted;
    debt += thread.owed;
  }
  // A difference of up to half a standard deviation of the tick count is taken for chance, and ignored.
  write_off_shared(threads, debt - static_cast<int64_t>(std::sqrt(std::max<int64_t>(counted, 0) * shared_.tick) / 2));
  counted_in_earlier_files_ = 0;
  for (const Thread& thread : threads) {
    counted_in_earlier_files_ += thread.account->counted += thread.owed;
    thread.account->balance = 0;
  }
  shared_.balance = owed_to_ended_ = counted_for_ended_ = 0;
}

void CpuLedger::write_off(Thread& thread, int64_t intervals) {
  if (intervals <= 0) return;
  thread.account->counted += intervals;
  thread.owed -= intervals;
  write_off_(thread.tid, intervals);
}

// Starts with the threads that have the most missing intervals.
void CpuLedger::write_off_shared(std::vector<Thread>& threads, int64_t intervals) {
  if (intervals <= 0) return;
  CpuAccount of_ended{};
  threads.push_back({0, &of_ended, owed_to_ended_});
  std::sort(threads.begin(), threads.end(), [](const Thread& a, const Thread& b) { return a.owed > b.owed; });
  for (Thread& thread : threads) {
    const int64_t part = std::clamp<int64_t>(thread.owed, 0, intervals);
    write_off(thread, part);
    intervals -= part;
  }
  owed_to_ended_ -= of_ended.counted;
  std::erase_if(threads, [](const Thread& thread) { return thread.tid == 0; });
}

int64_t CpuLedger::shared_debt(const std::vector<Thread>& threads) const {
  int64_t debt = owed_to_ended_;
  for (const Thread& thread : threads) debt += shared_.shared_part(thread.owed);
  return debt;
}

}  // namespace hotseam::agent
