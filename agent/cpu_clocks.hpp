#pragma once

#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "agent/perf/perf_event.hpp"
#include "base/options.hpp"

namespace hotseam::agent {

// Gives each thread something that signals it for every interval of its CPU time: a perf_event or a CPU timer.
// It also gives each its counter of the perf event that was asked for by name.
class CpuClocks {
 public:
  struct Counts {
    uint64_t on_timers = 0;  // though perf_event is in use
    uint64_t unwatched = 0;  // with no clock at all
    uint64_t uncounted = 0;  // with no counter
    uint64_t without_ring = 0;
  };

  struct Kind {
    int signal;
    bool uses_perf_event;
    bool user_time_only;
    std::string description;         // which it is and why, in words
    bool samples_cpu = true;         // else threads are only tracked and named
    PerfRequest named{};             // of no kind if none was asked for
    bool has_kernel_frames = false;  // in CPU samples
    std::string kernel_frames{};     // in words, for the recording
  };

  // Tries what the options ask for on the current thread.
  static Result<Kind> choose_kind(const SamplingOptions& options, int signal);

  CpuClocks(Sampler& sampler, Kind kind);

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
  // Gives each thread new clocks. What the old ones were owed counts as not sampled.
  void change_signal(int signal);
  void stop();

  Counts counts();

 private:
  enum class Found : uint8_t { when_we_started, when_it_started, later };

  struct Entry {
    uint16_t slot;
    bool has_ended = false;  // but the kernel may still list it
    unwind::Address vm_thread = 0;
    void* mapping = nullptr;  // keeps a perf_event alive that has no descriptor
  };

  void set_vm_thread(Entry& entry, unwind::Address vm_thread);
  void name_late(int tid, const Entry& entry);
  void add(int tid, Found found);
  int64_t next_phase_ns();
  void start_clock(int tid, Entry& entry, Found found);
  bool start_without_descriptor(int tid, Entry& entry, UniqueFd fd);
  size_t mapping_size() const;
  void start_counter(int tid, uint16_t slot);
  unwind::Address ring_for(int fd);
  void release(Entry& entry);
  void add_listed_threads(const std::vector<int>& tids, Found found);

  Sampler& sampler_;
  Kind kind_;

  std::mutex mutex_;
  bool stopped_ = false;
  std::unordered_map<int, Entry> threads_;
  std::vector<uint16_t> free_slots_;
  uint64_t phase_;  // a fraction of the interval, in 64 bits
  size_t mappings_ = 0;
  Counts counts_;
};

}  // namespace hotseam::agent
