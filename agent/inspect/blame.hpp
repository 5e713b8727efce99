// Charges the time of threads that wait for locks to the threads that hold them up. If a holder waits for a lock in
// turn, the blame goes on to the end of that chain. One thread at a time may use it, inside an open Gate.
#pragma once

#include "agent/inspect/inspector.hpp"
#include "agent/inspect/running_stacks.hpp"

namespace hotseam::agent {

class Blame {
 public:
  Blame(Inspector& inspector, Event event) : inspector_(inspector), event_(event), running_(inspector.sampler()) {}

  struct Charge {
    uint64_t time_ns;
    uint64_t amount_ns;
    std::string spans;  // the waiter's, which the holder's sample takes
  };
  void charge(const hotspot::WaiterPlace& waiter, const AwaitedLock& lock, const Charge& charge);

  // Each lock is looked at once in a round.
  void end_round();
  // Sends what is still waiting for the stack of a running thread.
  void flush() { running_.collect(true); }

 private:
  struct Holder {
    hotspot::LockOwner owner;  // of the last lock in the chain
    std::string through;
    std::vector<unwind::Address> deadlocked;  // the java.lang.Threads in the cycle that the chain ends in
    uint64_t deadlock = 0;
    WaiterStack stack;
    std::string state;
    bool is_running = false;
    uint64_t unsent_ns = 0;  // of waiters with no span, which share one sample
  };

  std::vector<hotspot::LockOwner> chain_from(AwaitedLock lock);
  Holder find_holder(const AwaitedLock& lock);
  WaiterStack marked_stack(std::string_view mark);
  void send(const Holder& holder, const Charge& charge, bool is_deadlocked);

  Inspector& inspector_;
  Event event_;
  RunningStacks running_;
  std::map<unwind::Address, Holder> holders_;  // by lock, in this round
  std::map<std::string_view, unwind::Id> marks_;
  uint64_t marks_ns_ = 0;
};

}  // namespace hotseam::agent
