// The signal handler, and all that it may touch. agent/signal/check_signal_safety.cmake holds it to its rules: it never
// allocates, locks, waits, touches dynamic TLS or calls JNI, JVMTI or the loader.
#pragma once

#include <csignal>

#include "agent/signal/ring_catalog.hpp"
#include "agent/signal/span_table.hpp"
#include "agent/signal/spare_stack.hpp"
#include "agent/signal/stack_probe.hpp"
#include "agent/signal/thread_clock.hpp"
#include "hotspot/jit/jit_layout.hpp"
#include "hotspot/threads/virtual_thread.hpp"
#include "hotspot/walk/walker.hpp"

namespace hotseam::agent {

constexpr size_t kMostThreads = 1 << 16;
// A timer's signal carries the thread's slot, and this bit if it asks for a wall-clock sample.
constexpr uint32_t kWallTimer = kMostThreads;
constexpr int kHighestPerfFd = 1 << 16;
constexpr size_t kMostSites = 16384;
constexpr size_t kLongestStackCopy = 32 * 1024;

// A handler's working room, which it borrows so as to need little of the thread's stack.
struct Workspace {
  std::atomic<bool> in_use;
  std::array<unwind::Id, kMostSites> sites;
  hotspot::InlineBuffer inlined;
  std::array<unwind::Id, 1024> modules;
  std::array<unwind::AddressRange, 1025> code;  // the code of `modules`, and the JVM's generated code
  std::array<uint64_t, kLongestStackCopy / sizeof(uint64_t)> stack_copy;
  hotspot::VirtualThread virtual_thread;
  SpanSnapshot spans;
  std::array<SampleLabel, 16> labels;
};

struct SampleCache : hotspot::WalkCache {
  LossyCache<unwind::Id, 8192> kernel_sites;
  LossyCache<unwind::Id, 2048> dispatch_sites;
};

// Whole pages, so that one can be given back.
struct PagedCache : SampleCache {
  std::array<char, 4096 - sizeof(SampleCache) % 4096> padding;
};

// It starts as zeroed pages, and only those that are touched cost memory.
struct SamplerTables {
  // A walk calls this once, after it has taken its workspace. A loop switches caches: see agent/record/generations.hpp.
  SampleCache& cache() { return caches[cache_in_use]; }

  std::array<PagedCache, 2> caches;
  std::atomic<uint32_t> cache_in_use;
  IdCounters ids;
  std::array<ThreadClock, kMostThreads> clocks;
  std::array<std::atomic<uint16_t>, kHighestPerfFd> clock_of_fd;
  std::array<std::atomic<uint16_t>, kMostThreads> clock_of_tid;  // by its low 16 bits, for those with a `closed_fd`
  std::atomic<uint32_t> used_clocks;                             // those beyond have never had a thread
  // One for each handler that is running or was preempted.
  std::array<Workspace, 256> workspaces;
  SpareStacks spare_stacks;
  StackProbes probes;
};

// Return addresses in the kernel's outermost frames, or 0.
struct KernelEntries {
  std::atomic<unwind::Address> of_calls, of_faults;
};

class CpuClocks;

struct Sampler {
  hotspot::VmLayout vm;
  unwind::LoaderList loader;
  std::atomic<bool> reads_through_kernel;
  std::atomic<bool> has_crashed{};  // which also makes it read through the kernel
  bool user_time_only;
  int64_t interval_ns;
  uint32_t max_depth;
  int pid;
  SamplerTables& tables;
  Outbox& outbox;

  std::atomic<bool> running{false};
  std::atomic<int> handlers_at_work{0};
  std::atomic<const hotspot::ThreadLayout*> threads{nullptr};  // null until the JVM has started
  std::atomic<uint64_t> dropped{0};                            // in intervals

  std::atomic<uint64_t> postponed{0};
  std::atomic<SpanTable*> spans{nullptr};  // null until a run has had spans
  std::atomic<bool> process_is_ending{false};

  CpuClocks* clocks = nullptr;  // valid inside an open Gate
  SharedAccount account{};
  KernelEntries kernel_entries{};
  bool signals_in_kernel = false;  // as ClockKind says

  std::atomic<int> signal{0};
  int64_t cpu_clock_step_ns = 1;
  uint64_t wall_ns = 0;
  uint64_t perf_period = 0;
  bool counts_switches = false;                         // the perf event is context-switches
  std::atomic<const hotspot::JitLayout*> jit{nullptr};  // null until the JVM has started

  // False in a forked child, which has a copy of this state but no thread that drains the ring.
  bool is_own_process() const { return unwind::system_call(SYS_getpid) == pid; }

  unwind::ProcessMemory memory() const {
    return reads_through_kernel ? unwind::ProcessMemory::through_kernel() : unwind::ProcessMemory::guarded();
  }
};

// Set once, and never freed: a signal may be pending at any time.
extern std::atomic<Sampler*> g_sampler;

void on_sample_signal(int signal, siginfo_t* info, void* context);

// False if `vm_thread` is not the JVM's record of that thread, or has no name that can be read yet.
bool send_vm_name(Sampler& sampler, int tid, unwind::Address vm_thread);
// False if only the kernel's name could be had.
bool send_own_name(Sampler& sampler, int tid);
void send_own_kernel_name(Sampler& sampler, int tid);

// Accounts for CPU time for which no signal arrived.
void send_unsampled(Sampler& sampler, int tid, uint32_t count, uint64_t duration_ns = 0);
// The same for time whose use is known, and is named by `mark`.
void send_marked(Sampler& sampler, int tid, uint32_t count, uint64_t duration_ns, std::string_view mark);
// As send_unsampled, for another event, of which each of the `count` stands for `unit`.
void send_unsampled(Sampler& sampler, int tid, Event event, uint32_t count, uint64_t unit, std::string_view label);
void send_owed_wall(Sampler& sampler, int tid, std::atomic<uint32_t>& owed);

}  // namespace hotseam::agent
