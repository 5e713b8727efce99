#pragma once

#include <mutex>
#include <unordered_map>
#include <vector>

#include "agent/clocks/cpu_ledger.hpp"
#include "agent/clocks/signal_sources.hpp"

namespace hotseam::agent {

// Keeps track of the threads, and gives each a slot with what signals it and the account of its CPU time.
class CpuClocks {
 public:
  using Counts = SignalSources::Counts;

  CpuClocks(Sampler& sampler, ClockKind kind);

  // Threads that exist now are accounted from now on.
  void start();
  // Names those that the start hook did not see. For a thread of the JVM, once `sampler.threads` is set.
  void name_existing_threads();
  // A new thread calls this itself. It is accounted from its start.
  // `vm_thread` is what may be the JVM's record of it.
  void add_current_thread(unwind::Address vm_thread = 0);
  void remove_current_thread();
  // Catches up with threads that were started or ended behind our back.
  void rescan();
  // Far cheaper than a scan, but blind to one such start and one such end that cancel out.
  bool has_as_many_as_the_kernel();

  // Has a running thread take a wall-clock sample for what it is owed.
  enum class Asked : uint8_t { yes, has_ended, no_signal };
  Asked ask_for_wall_sample(int tid);

  // Compares the samples with the threads' CPU clocks. With many threads, it leaves out some of its calls.
  void settle();
  // Just before a file ends.
  void close_accounts();

  // Gives each thread new clocks on a free signal, or stops if there is none. This one gets its default action back.
  void give_up_signal(int signal);
  // The same if it has another handler by now. True if it had.
  bool give_up_signal_if_taken();
  void stop();

  Counts counts();

 private:
  enum class Found : uint8_t { when_we_started, when_it_started, later };

  struct Entry {
    uint16_t slot;
    bool has_ended = false;  // but the kernel may still list it
    bool may_be_signalled = true;
    unwind::Address vm_thread = 0;
  };

  void set_vm_thread(Entry& entry, unwind::Address vm_thread);
  void name_late(int tid, const Entry& entry);
  void add(int tid, Found found, bool may_be_signalled);
  void add_listed_threads(const std::vector<int>& tids, Found found);
  int64_t next_phase_ns();
  bool keeps_accounts() const { return kind_.samples_cpu && !kind_.user_time_only; }
  std::vector<CpuLedger::Thread> accounts();
  void write_off(int tid, int64_t intervals);
  void release(Entry& entry);
  void change_signal();
  void release_all();

  Sampler& sampler_;
  ClockKind kind_;

  std::mutex mutex_;
  bool stopped_ = false;
  std::unordered_map<int, Entry> threads_;
  std::vector<uint16_t> free_slots_;
  uint64_t phase_;  // a fraction of the interval, in 64 bits
  Counts counts_;
  SignalSources sources_{sampler_, kind_, counts_};
  CpuLedger ledger_;
  uint64_t settled_ns_;
  uint64_t next_settling_ns_ = 0;
};

}  // namespace hotseam::agent
