#pragma once

#include <functional>
#include <vector>

#include "agent/signal/cpu_account.hpp"

namespace hotseam::agent {

// Compares what the samples have counted with the threads' CPU clocks. It tells the handlers what to correct, and
// writes off as not sampled what they had their chance to correct and did not.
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
  int64_t counted_in_earlier_files_ = 0;  // for threads that outlived those
};

}  // namespace hotseam::agent
