#pragma once

#include <functional>
#include <vector>

#include "agent/signal/cpu_account.hpp"

namespace hotseam::agent {

// Compares the intervals that samples have counted with the threads' CPU clocks. The difference is "owed". The signal
// handlers correct it by weighting later samples. What stays owed is "written off": recorded as time without a stack.
class CpuLedger {
 public:
  struct Thread {
    int tid;
    CpuAccount* account;
    int64_t owed;
  };
  // The tid is 0 for threads that have ended.
  using WriteOff = std::function<void(int tid, int64_t intervals)>;

  CpuLedger(SharedAccount& shared, WriteOff write_off) : shared_(shared), write_off_(std::move(write_off)) {}

  void end(Thread thread);
  void settle(std::vector<Thread> threads, int64_t credit);
  // At the end of a file, so that none of its time lands in the next.
  void close(std::vector<Thread> threads);

 private:
  void write_off(Thread& thread, int64_t intervals);
  void write_off_shared(std::vector<Thread>& threads, int64_t intervals);
  int64_t shared_debt(const std::vector<Thread>& threads) const;

  SharedAccount& shared_;
  WriteOff write_off_;
  int64_t owed_to_ended_ = 0;
  int64_t counted_for_ended_ = 0;
  int64_t counted_in_earlier_files_ = 0;  // for threads that are still running
};

}  // namespace hotseam::agent
