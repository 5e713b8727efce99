#include "agent/clocks/cpu_clocks.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "agent/signal/sample_signal.hpp"
#include "agent/signal/signal_stacks.hpp"
#include "agent/signal/vm_thread_finder.hpp"
#include "agent/support/run_catching.hpp"
#include "base/file.hpp"
#include "base/thread_id.hpp"
#include "log/xlog.hpp"

namespace hotseam::agent {
namespace {

using unwind::system_call;

constexpr std::string_view kEnded = "ended threads";
constexpr const char* kThreadsFolder = "/proc/self/task";
constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;  // its fraction, in 64 bits

// Not opendir, which would take from malloc's heap.
std::vector<int> list_threads() {
  std::vector<int> tids;
  const UniqueFd folder(open(kThreadsFolder, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  alignas(dirent64) std::array<char, 4096> entries;
  for (long size = 0; (size = system_call(SYS_getdents64, folder.get(), entries.data(), entries.size())) > 0;) {
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      if (entry->d_name[0] != '.') tids.push_back(std::atoi(entry->d_name));
      at += entry->d_reclen;
    }
  }
  return tids;
}

// A thread may have inherited a mask that blocks all signals.
void prepare_current_thread(int signal) {
  use_signal_stack(signal_stack_of(own_tid()));
  const uint64_t ours = uint64_t{1} << (signal - 1);
  system_call(SYS_rt_sigprocmask, SIG_UNBLOCK, &ours, 0, sizeof ours);
}

}  // namespace

CpuClocks::CpuClocks(Sampler& sampler, ClockKind kind)
    : sampler_(sampler),
      kind_(std::move(kind)),
      phase_(read_clock(CLOCK_MONOTONIC) * kGoldenRatio),
      ledger_(sampler.account, [this](int tid, int64_t intervals) { write_off(tid, intervals); }),
      settled_ns_(monotonic_ns()),
      closed_ns_(settled_ns_) {}

void CpuClocks::start() {
  // A thread's count of ticks differs from its exact clock by a few, just by chance.
  constexpr int64_t kToleratedSamples = 8;
  sampler_.cpu_clock_step_ns = cpu_clock_step_ns();
  sampler_.account.tick = std::max<int64_t>(std::max(tick_ns(), sampler_.cpu_clock_step_ns) / sampler_.interval_ns, 1);
  sampler_.account.tolerance = kToleratedSamples * sampler_.account.tick;
  sampler_.account.balance = sampler_.account.made_up = 0;
  sampler_.signal = kind_.signal;
  sampler_.signals_in_kernel = kind_.signals_in_kernel;
  sampler_.perf_period = kind_.named.period;
  sampler_.counts_switches = kind_.named.kind == find_perf_event("context-switches");
  reclaim_signal_stacks();
  prepare_current_thread(kind_.signal);
  add_listed_threads(list_threads(), Found::when_we_started);
  const std::lock_guard lock(mutex_);
  if (!threads_.contains(own_tid())) add(own_tid(), Found::when_we_started, true);  // there is no /proc
  explained_ns_ += static_cast<int64_t>(read_clock(CLOCK_PROCESS_CPUTIME_ID));
}

void CpuClocks::name_existing_threads() {
  const VmThreadFinder finder(sampler_);
  const std::lock_guard lock(mutex_);
  for (auto& [tid, entry] : threads_) {
    if (entry.vm_thread != 0) continue;
    const unwind::Address vm_thread = finder.find(tid);
    if (send_vm_name(sampler_, tid, vm_thread)) set_vm_thread(entry, vm_thread);
  }
}

void CpuClocks::add_current_thread(unwind::Address vm_thread, std::string_view inherited_name) {
  const std::lock_guard lock(mutex_);
  if (stopped_) return;
  const int tid = own_tid();
  Found found = Found::when_it_started;
  if (const auto known = threads_.find(tid); known != threads_.end()) {
    // The tid was reused, or a scan found this thread first. In that case `release` accounts for its time so far.
    if (!known->second.has_ended) found = Found::when_we_started;
    release(known->second);
    threads_.erase(known);
  }
  const ThreadUpdate update = found == Found::when_it_started ? ThreadUpdate::started : ThreadUpdate::inherited;
  sampler_.outbox.send_thread_update(tid, update, inherited_name.data(), inherited_name.size());
  prepare_current_thread(kind_.signal);
  add(tid, found, true);
  set_vm_thread(threads_[tid], vm_thread);
}

void CpuClocks::remove_current_thread() {
  const std::lock_guard lock(mutex_);
  const auto known = threads_.find(own_tid());
  if (known != threads_.end()) release(known->second);
  ++recent_exits_;
  expect_end_of_signal_stack(own_tid());
}

void CpuClocks::rescan() {
  std::vector<int> tids = list_threads();
  std::sort(tids.begin(), tids.end());
  add_listed_threads(tids, Found::later);

  const std::lock_guard lock(mutex_);
  for (auto thread = threads_.begin(); thread != threads_.end();) {
    const int tid = thread->first;
    if (std::binary_search(tids.begin(), tids.end(), tid) || is_alive(tid)) {
      name_late(tid, thread->second);
      ++thread;
      continue;
    }
    if (!thread->second.has_ended) expect_end_of_signal_stack(tid);
    release(thread->second);
    sampler_.outbox.send_thread_update(tid, ThreadUpdate::ended);
    thread = threads_.erase(thread);
  }
}

bool CpuClocks::thread_count_matches_kernel() {
  // The folder has a link for each thread, and two of its own.
  struct stat folder {};
  if (stat(kThreadsFolder, &folder) != 0) return false;
  const std::lock_guard lock(mutex_);
  return folder.st_nlink == sampler_.tables.used_clocks - free_slots_.size() + 2;
}

CpuClocks::Asked CpuClocks::ask_for_wall_sample(int tid) {
  const std::lock_guard lock(mutex_);
  const auto known = threads_.find(tid);
  if (known == threads_.end() || known->second.has_ended) return Asked::has_ended;
  return known->second.may_be_signalled && sources_.ask_for_wall_sample(known->second.slot) ? Asked::yes
                                                                                            : Asked::no_signal;
}

void CpuClocks::settle() {
  constexpr uint64_t kShortestPauseNs = 400'000'000;
  const std::lock_guard lock(mutex_);
  if (!keeps_accounts() || stopped_ || monotonic_ns() < next_settling_ns_) return;
  const uint64_t cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
  // With perf_event, only kernel time can be missing, so no thread's samples need to make up for another's.
  ledger_.settle(accounts(), kind_.uses_perf_event ? 0 : sampler_.account.tolerance);
  settled_ns_ = monotonic_ns();
  next_settling_ns_ =
      settled_ns_ + std::max(kShortestPauseNs, settling_.pause_after(read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_ns));
}

void CpuClocks::close_accounts() {
  const std::lock_guard lock(mutex_);
  if (keeps_accounts() && !stopped_) close_ledger();
  settled_ns_ = monotonic_ns();
}

void CpuClocks::give_up_signal(int signal) {
  const std::lock_guard lock(mutex_);
  if (stopped_ || signal != kind_.signal) return;
  change_signal();
  remove_sample_handler(signal);
}

bool CpuClocks::give_up_signal_if_taken() {
  const std::lock_guard lock(mutex_);
  if (stopped_ || sample_handler_is_installed(kind_.signal)) return false;
  change_signal();
  return true;
}

void CpuClocks::change_signal() {
  const Result<int> next = install_sample_handler(kind_.signal);
  sampler_.signal = kind_.signal = kind_.named.signal = next ? *next : 0;
  if (!next) return release_all();
  HOTSEAM_XLOG(info, "sampler", "samples move to signal " + std::to_string(*next));
  for (auto& [tid, entry] : threads_) {
    if (entry.has_ended) continue;
    const Entry before = entry;
    release(entry);
    add(tid, Found::when_we_started, before.may_be_signalled);
    set_vm_thread(entry, before.vm_thread);
  }
}

void CpuClocks::stop() {
  const std::lock_guard lock(mutex_);
  release_all();
}

void CpuClocks::release_all() {
  if (keeps_accounts() && !stopped_) run_catching([&] { close_ledger(); });
  stopped_ = true;
  for (auto& thread : threads_) {
    run_catching([&] { release(thread.second); });  // it allocates only once the clock is stopped
    name_late(thread.first, thread.second);
  }
  threads_.clear();
}

CpuClocks::Counts CpuClocks::counts() {
  const std::lock_guard lock(mutex_);
  // With perf_event, ticks sample only kernel time, so what they miss is too little to report.
  const int64_t made_up = kind_.uses_perf_event ? 0 : sampler_.account.made_up.load();
  if (made_up > 4 * sampler_.account.tolerance)
    counts_.missed_by_ticks = std::max<uint64_t>(counts_.missed_by_ticks, made_up);
  return counts_;
}

void CpuClocks::add_listed_threads(const std::vector<int>& tids, Found found) {
  const std::lock_guard lock(mutex_);
  for (const int tid : tids) {
    if (!stopped_ && !threads_.contains(tid)) add(tid, found, has_room_for_a_signal(tid, sampler_.memory()));
  }
}

void CpuClocks::set_vm_thread(Entry& entry, unwind::Address vm_thread) {
  entry.vm_thread = vm_thread;
  if (!entry.has_ended) sampler_.tables.clocks[entry.slot].vm_thread = vm_thread;
}

// Many of the JVM's threads are sampled as they start, before they have a name, and never run again.
void CpuClocks::name_late(int tid, const Entry& entry) {
  ThreadClock& clock = sampler_.tables.clocks[entry.slot];
  const bool is_wanted = stopped_ || (!entry.has_ended && clock.lacks_vm_name);
  if (is_wanted && send_vm_name(sampler_, tid, entry.vm_thread)) clock.lacks_vm_name = false;
}

void CpuClocks::add(int tid, Found found, bool may_be_signalled) {
  std::atomic<uint32_t>& used_slots = sampler_.tables.used_clocks;
  const unwind::Address signal_stack = signal_stack_of(tid);
  if (free_slots_.empty() && used_slots < kMostThreads) free_slots_.push_back(used_slots++);
  Entry& entry = threads_[tid] = {0, free_slots_.empty(), may_be_signalled};
  if (entry.has_ended) {
    ++counts_.unwatched;
    return;
  }
  entry.slot = free_slots_.back();
  free_slots_.pop_back();

  ThreadClock& clock = sampler_.tables.clocks[entry.slot];
  const auto cpu_ns = static_cast<int64_t>(read_clock(cpu_clock_of(tid)));
  entry.accounted_from_ns = found == Found::when_we_started ? cpu_ns : 0;
  clock.account.origin_ns = entry.accounted_from_ns - next_phase_ns();
  clock.account.counted = clock.account.balance = 0;
  clock.ticks = {};
  clock.sleeps = -1;
  clock.account.credit = sampler_.account.tolerance;
  if (found == Found::later && keeps_accounts()) {
    write_off(tid, clock.account.counted = clock.account.owed(cpu_ns, sampler_.interval_ns));
  }
  SignalSources::clear(clock);
  clock.signal_stack = signal_stack;
  clock.lacks_vm_name = true;
  clock.throttled_until_ns = 0;
  clock.postponed = 0;
  clock.last_walk_was_slow = false;
  clock.wall_owed = 0;
  clock.vm_thread = 0;
  clock.tid = tid;
  if (may_be_signalled) return sources_.start(entry.slot, cpu_ns);
  ++counts_.without_room;
}

// With a random phase, a thread that runs for a tenth of an interval has one chance in ten of a sample. Steps of the
// golden ratio from a random start give each thread that chance, and ten such threads one sample rather than 0 to 3.
int64_t CpuClocks::next_phase_ns() {
  phase_ += kGoldenRatio;
  return 1 +
         static_cast<int64_t>(static_cast<double>(phase_) * 0x1p-64 * static_cast<double>(sampler_.interval_ns - 1));
}

std::vector<CpuLedger::Thread> CpuClocks::accounts() {
  std::vector<CpuLedger::Thread> all;
  all.reserve(threads_.size() + 1);
  for (const auto& [tid, entry] : threads_) {
    const auto cpu_ns = static_cast<int64_t>(entry.has_ended ? 0 : read_clock(cpu_clock_of(tid)));
    CpuAccount& account = sampler_.tables.clocks[entry.slot].account;
    if (cpu_ns != 0) all.push_back({tid, &account, account.owed(cpu_ns, sampler_.interval_ns)});
  }
  return all;
}

void CpuClocks::close_ledger() {
  ledger_.close(accounts());
  send_exit_time();
}

// A thread that has gone without a hook has no clock any more.
int64_t CpuClocks::accounted_ns(const Entry& entry, int64_t cpu_ns) const {
  if (cpu_ns != 0) return cpu_ns - entry.accounted_from_ns;
  return sampler_.tables.clocks[entry.slot].account.counted * sampler_.interval_ns;
}

// A thread goes on for some microseconds after its last hook, mostly in the kernel, and takes no more signals. Only the
// process's clock has that time.
void CpuClocks::send_exit_time() {
  constexpr int64_t kLongestExitNs = 250'000;
  int64_t exits_ns = static_cast<int64_t>(read_clock(CLOCK_PROCESS_CPUTIME_ID)) - explained_ns_;
  for (const auto& [tid, entry] : threads_) {
    if (!entry.has_ended) exits_ns -= accounted_ns(entry, static_cast<int64_t>(read_clock(cpu_clock_of(tid))));
  }
  const int64_t intervals = std::min(exits_ns, recent_exits_ * kLongestExitNs) / sampler_.interval_ns;
  const uint64_t duration_ns = monotonic_ns() - closed_ns_;
  closed_ns_ += duration_ns;
  if (intervals <= 0 || !sampler_.running) return;
  explained_ns_ += intervals * sampler_.interval_ns;
  recent_exits_ = 0;
  sampler_.outbox.send_thread_update(0, ThreadUpdate::vm_name, kEnded.data(), kEnded.size());
  send_marked(sampler_, 0, static_cast<uint32_t>(intervals), duration_ns, "[thread exit]");
}

void CpuClocks::write_off(int tid, int64_t intervals) {
  if (intervals <= 0 || !sampler_.running) return;
  if (tid == 0) sampler_.outbox.send_thread_update(0, ThreadUpdate::vm_name, kEnded.data(), kEnded.size());
  send_unsampled(sampler_, tid, static_cast<uint32_t>(intervals), monotonic_ns() - settled_ns_);
}

void CpuClocks::release(Entry& entry) {
  if (std::exchange(entry.has_ended, true)) return;
  ThreadClock& clock = sampler_.tables.clocks[entry.slot];
  const int tid = clock.tid;
  const uint32_t periods =
      clock.counter.take_due(clock.counter.value().value_or(0), std::max<uint64_t>(kind_.named.period, 1));
  sources_.stop(entry.slot);
  clock.tid = 0;
  const auto cpu_ns = static_cast<int64_t>(read_clock(cpu_clock_of(tid)));
  if (keeps_accounts() && !stopped_ && cpu_ns != 0) {
    ledger_.end({tid, &clock.account, clock.account.owed(cpu_ns, sampler_.interval_ns)});
  }
  explained_ns_ += accounted_ns(entry, cpu_ns);
  write_off(tid, clock.postponed);
  if (sampler_.running) {
    send_unsampled(sampler_, tid, Event::perf, periods, kind_.named.period, "");
    send_owed_wall(sampler_, tid, clock.wall_owed);
  }
  free_slots_.push_back(entry.slot);
  HOTSEAM_XLOG(debug, "sampler+thread", "thread " + std::to_string(tid) + " removed");
}

}  // namespace hotseam::agent
