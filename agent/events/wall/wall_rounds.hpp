// Looks at every thread in turn. One that is blocked is never signalled, since that would end its poll or sleep with
// EINTR: its stack is walked from here. One that runs is asked to walk its own.
#pragma once

#include <random>
#include <span>
#include <vector>

#include "agent/record/thread_state.hpp"
#include "agent/signal/vm_thread_finder.hpp"
#include "hotspot/threads/thread_status.hpp"

namespace hotseam::agent {

// What can be read only on a thread of the JVM.
struct JavaThreads {
  VmThreadFinder finder;
  hotspot::StatusLayout status;
};

class WallRounds {
 public:
  struct Counts {
    std::atomic<uint64_t> unseen{0};
    std::atomic<uint64_t> without_timer{0};
  };

  explicit WallRounds(Sampler& sampler) : sampler_(sampler) {}
  WallRounds(const WallRounds&) = delete;
  WallRounds& operator=(const WallRounds&) = delete;

  void set_java_threads(const JavaThreads& java);
  // Records for each thread the `count` intervals before `end_ns`. Call it inside an open Gate.
  void make_round(uint32_t count, uint64_t end_ns);
  // After the last round, also inside an open Gate. False while a running thread has yet to give its stack.
  bool collect_owed_stacks();
  const Counts& counts() const { return counts_; }

 private:
  // By the slot of the thread's clock.
  struct Watch {
    int tid = 0;
    uint64_t cpu_ns = 0;
    bool has_stack = false;         // the writer keeps one that was taken at `cpu_ns`
    unwind::Address waiter = 0;     // its JavaThread, while it is in Object.wait
    unwind::Address vm_thread = 0;  // this and `state` as when its stack was last taken
    KernelState state;
    uint64_t moved_ns = 0;
    uint64_t asked_cpu_ns = 0;     // its clock when it was last asked for its stack
    int64_t unspent_delay_ns = 0;  // of that below, what no sample stands for yet
    uint64_t run_delay_ns = 0;     // as last read
    bool is_woken = false;         // but it has not run since that stack
  };

  enum class Activity : uint8_t { still, running, moved, lost };

  void visit(uint32_t slot, Watch& watch);
  Activity look_at(const ThreadClock& clock, Watch& watch, bool has_run);
  Activity look_for_waking(Watch& watch);
  bool send_blocked_stack(Watch& watch);
  void send_name(uint32_t slot, const Watch& watch, bool has_moved);
  bool seems_to_lack_core(Watch& watch, uint64_t used_ns);
  void ask_for_stack(uint32_t slot, Watch& watch, bool lacks_core);
  void settle_for_still_stack(uint32_t slot, const Watch& watch);
  unwind::Address vm_thread_of(const ThreadClock& clock, int tid) const;
  uint32_t status_of(unwind::Address java_thread) const;
  bool send_round(bool is_running, std::span<const uint32_t> tids, bool lacks_core = false);
  void send_still();
  void forget_stacks();

  Sampler& sampler_;
  std::optional<JavaThreads> java_;
  std::vector<Watch> watches_;
  std::vector<uint32_t> still_;
  uint32_t cache_ = 0;
  RoundMessage round_{};
  uint32_t round_number_ = 0;
  uint32_t waking_looks_ = 0;  // in the present round, as is `native_threads_`
  uint32_t native_threads_ = 0;
  uint32_t rounds_per_name_ = 1;  // for native threads that stand still
  uint64_t round_ns_ = 0;
  uint64_t since_last_round_ns_ = 0;
  std::minstd_rand random_{monotonic_ns()};
  Counts counts_;
};

}  // namespace hotseam::agent
