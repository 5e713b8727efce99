#pragma once

#include <mutex>
#include <unordered_map>
#include <vector>

#include "agent/clocks/cpu_ledger.hpp"
#include "agent/clocks/signal_sources.hpp"
#include "agent/support/pacing.hpp"

namespace hotseam::agent {

// Keeps track of the threads. Each gets a slot, with the clocks that signal it and the account of its CPU time.
class CpuClocks {
 public:
  using Counts = SignalSources::Counts;

  CpuClocks(Sampler& sampler, ClockKind kind);

  // Threads that exist now are accounted from now on.
  void start();
  // Names the threads that the start hook did not see. Call it on a thread of the JVM, once `sampler.threads` is set.
  void name_existing_threads();
  // A new thread calls this itself, and is accounted from its start. `vm_thread` is a guess at its HotSpot Thread.
  void add_current_thread(unwind::Address vm_thread = 0, std::string_view inherited_name = {});
  void remove_current_thread();
  // Finds the threads that started or ended without passing through the hooks.
  void rescan();
  // Far cheaper than a scan, but it misses a start and an end that cancel out.
  bool thread_count_matches_kernel();

  // Asks a running thread for a wall-clock sample of its pending intervals.
  enum class Asked : uint8_t { yes, has_ended, no_signal };
  Asked ask_for_wall_sample(int tid);

  // Compares the samples with the threads' CPU clocks. With many threads, some calls are skipped to save time.
  void settle();
  // Just before a file ends.
  void close_accounts();

  // Moves all clocks to a free signal, or stops them if there is none. `signal` gets its default action back.
  void give_up_signal(int signal);
  // The same, if somebody has replaced our handler. True if so.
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
    int64_t accounted_from_ns = 0;  // on its CPU clock
  };

  void set_vm_thread(Entry& entry, unwind::Address vm_thread);
  void name_late(int tid, const Entry& entry);
  void add(int tid, Found found, bool may_be_signalled);
  void add_listed_threads(const std::vector<int>& tids, Found found);
  int64_t next_phase_ns();
  bool keeps_accounts() const { return kind_.samples_cpu && !kind_.user_time_only; }
  std::vector<CpuLedger::Thread> accounts();
  void write_off(int tid, int64_t intervals);
  void close_ledger();
  int64_t accounted_ns(const Entry& entry, int64_t cpu_ns) const;
  void send_exit_time();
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
  Pacing settling_{500};
  uint64_t next_settling_ns_ = 0;
  // The process's CPU time before the run, in the accounts of ended threads, and in samples of their exits.
  int64_t explained_ns_ = 0;
  int64_t recent_exits_ = 0;
  uint64_t closed_ns_;
};

}  // namespace hotseam::agent
