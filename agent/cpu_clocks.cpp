#include "agent/cpu_clocks.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "agent/vm_thread_finder.hpp"
#include "base/file.hpp"
#include "base/option_values.hpp"
#include "base/xlog/xlog.hpp"

namespace hotseam::agent {
namespace {

using unwind::system_call;

// The kernel's shortest period for a software clock.
constexpr uint64_t kShortestPeriodNs = 10'000;

// Not opendir, which would take from malloc's heap.
std::vector<int> list_threads() {
  std::vector<int> tids;
  const UniqueFd folder(open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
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

bool is_alive(int tid) {
  return system_call(SYS_tgkill, getpid(), tid, 0) != -ESRCH;
}

// Descriptors are handed out lowest first, so a high one means that many are in use. The rest are the application's.
bool may_keep(int fd) {
  rlimit limit{};
  return fd < kHighestPerfFd && getrlimit(RLIMIT_NOFILE, &limit) == 0 && static_cast<rlim_t>(fd) < limit.rlim_cur / 8;
}

int open_perf_event(const CpuClocks::Kind& kind, int tid, uint64_t first_period_ns) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_CPU_CLOCK;
  attributes.sample_period = first_period_ns;
  attributes.disabled = 1;
  attributes.exclude_kernel = kind.user_time_only ? 1 : 0;
  UniqueFd fd(static_cast<int>(syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC)));
  const f_owner_ex owner{F_OWNER_TID, tid};
  const bool signals = fd && fcntl(fd.get(), F_SETOWN_EX, &owner) == 0 && fcntl(fd.get(), F_SETSIG, kind.signal) == 0 &&
                       fcntl(fd.get(), F_SETFL, O_ASYNC) == 0;
  return signals ? fd.release() : -1;
}

void disarm(ThreadClock& clock) {
  if (clock.timer >= 0) system_call(SYS_timer_delete, std::exchange(clock.timer, -1));
  // A forked child may hold the event open. If the call fails, the application has closed our descriptor, and the
  // number may be one of its own by now.
  const int fd = clock.perf_fd;
  if (fd >= 0 && ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) == 0) close(fd);
  clock.perf_fd = -1;
}

}  // namespace

Result<CpuClocks::Kind> CpuClocks::choose_kind(const SamplingOptions& options, int signal) {
  if (!options.samples_cpu) return Kind{signal, false, false, "none", false};
  if (options.clock == CpuClock::timer) {
    if (options.user_time_only) return Error{"option 'alluser' needs perf_event; remove it, or use 'event=cpu'"};
    return Kind{signal, false, false, "CPU timers"};
  }
  const Kind perf{signal, true, options.user_time_only,
                  options.user_time_only ? "perf_event, user mode only" : "perf_event"};
  if (UniqueFd(open_perf_event(perf, gettid(), kSecond))) return perf;

  // An ordinary user may often count user mode only. That would lose the time in system calls, which timers do not.
  const std::string refusal = system_error("the kernel refuses perf events").message;
  if (options.clock == CpuClock::perf_event || options.user_time_only) {
    return Error{refusal + "; use 'event=cpu' without 'alluser', or set kernel.perf_event_paranoid to 1"};
  }
  return Kind{signal, false, false, "CPU timers (" + refusal + ")"};
}

CpuClocks::CpuClocks(Sampler& sampler, Kind kind)
    : sampler_(sampler), kind_(std::move(kind)), random_(read_clock(CLOCK_MONOTONIC)) {}

void CpuClocks::start() {
  add_listed_threads(list_threads(), Found::when_we_started);
  const std::lock_guard lock(mutex_);
  if (!threads_.contains(gettid())) add(gettid(), Found::when_we_started);  // there is no /proc
}

void CpuClocks::name_existing_threads() {
  const VmThreadFinder finder(sampler_);
  const std::lock_guard lock(mutex_);
  for (auto& [tid, entry] : threads_) {
    if (entry.vm_thread != 0) continue;
    const unwind::Address vm_thread = finder.find(tid);
    if (send_vm_name(sampler_, tid, vm_thread)) entry.vm_thread = vm_thread;
  }
}

void CpuClocks::add_current_thread(unwind::Address vm_thread) {
  const std::lock_guard lock(mutex_);
  if (stopped_) return;
  const int tid = gettid();
  Found found = Found::when_it_started;
  if (const auto known = threads_.find(tid); known != threads_.end()) {
    // The tid has come round again, or a scan was quicker. Then the time so far is accounted for by this release.
    if (!known->second.has_ended) found = Found::when_we_started;
    release(known->second);
    threads_.erase(known);
  }
  add(tid, found);
  threads_[tid].vm_thread = vm_thread;
}

void CpuClocks::remove_current_thread() {
  const std::lock_guard lock(mutex_);
  const auto known = threads_.find(gettid());
  if (known != threads_.end()) release(known->second);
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
    release(thread->second);
    sampler_.outbox.send_thread_news(tid, ThreadNews::ended);
    thread = threads_.erase(thread);
  }
}

void CpuClocks::stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  for (auto& [tid, entry] : threads_) {
    release(entry);
    name_late(tid, entry);
  }
  threads_.clear();
}

CpuClocks::Counts CpuClocks::counts() {
  const std::lock_guard lock(mutex_);
  return counts_;
}

void CpuClocks::add_listed_threads(const std::vector<int>& tids, Found found) {
  const std::lock_guard lock(mutex_);
  for (const int tid : tids) {
    if (!stopped_ && !threads_.contains(tid)) add(tid, found);
  }
}

// Many of the JVM's threads are sampled as they start, before they have a name, and then sleep for good.
void CpuClocks::name_late(int tid, const Entry& entry) {
  ThreadClock& clock = sampler_.tables.clocks[entry.slot];
  const bool is_wanted = stopped_ || (!entry.has_ended && clock.lacks_vm_name);
  if (is_wanted && send_vm_name(sampler_, tid, entry.vm_thread)) clock.lacks_vm_name = false;
}

int CpuClocks::create_timer(int tid, uint16_t slot, uint64_t first_period_ns) const {
  sigevent event{};
  event.sigev_value.sival_int = slot;
  event.sigev_signo = kind_.signal;
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = tid;
  int timer = -1;
  if (system_call(SYS_timer_create, cpu_clock_of(tid), &event, &timer) != 0) return -1;
  const itimerspec times{timespec_of(sampler_.interval_ns), timespec_of(first_period_ns)};
  system_call(SYS_timer_settime, timer, 0, &times, 0);
  return timer;
}

void CpuClocks::add(int tid, Found found) {
  if (free_slots_.empty() && used_slots_ < kMostThreads) free_slots_.push_back(used_slots_++);
  Entry& entry = threads_[tid] = {0, free_slots_.empty()};
  if (entry.has_ended) {
    ++counts_.unwatched;
    return;
  }
  entry.slot = free_slots_.back();
  free_slots_.pop_back();

  // With a random phase, a thread that runs for a tenth of an interval has one chance in ten of a sample.
  const int64_t interval = sampler_.interval_ns;
  const auto cpu_ns = static_cast<int64_t>(read_clock(cpu_clock_of(tid)));
  ThreadClock& clock = sampler_.tables.clocks[entry.slot];
  clock.next_due_ns =
      (found == Found::when_we_started ? cpu_ns : 0) + std::uniform_int_distribution<int64_t>(1, interval)(random_);
  clock.signals = 0;
  clock.lacks_vm_name = false;
  clock.rests_until_ns = 0;
  clock.in_first_period = true;
  clock.timer = -1;
  clock.perf_fd = -1;
  if (!kind_.samples_cpu) {
    clock.next_due_ns = INT64_MAX;
    clock.lacks_vm_name = true;
    clock.tid = tid;
    return;
  }
  // The first sample can stand for the thread's start-up, but not for all that one did before we found it.
  if (found == Found::later && !kind_.user_time_only) {
    if (const uint32_t missed = clock.take_due(cpu_ns, interval)) send_unsampled(sampler_, tid, missed);
  }
  clock.tid = tid;

  const uint64_t first_period = std::max<int64_t>(clock.next_due_ns - cpu_ns, kShortestPeriodNs);
  UniqueFd fd(kind_.uses_perf_event ? open_perf_event(kind_, tid, first_period) : -1);
  if (fd && may_keep(fd.get())) {
    sampler_.tables.clock_of_fd[fd.get()] = entry.slot;
    clock.perf_fd = fd.release();
    ioctl(clock.perf_fd, PERF_EVENT_IOC_ENABLE, 0);
    HOTSEAM_XLOG(debug, "sampler+thread", "thread " + std::to_string(tid) + " added, on perf_event");
    return;
  }
  if (!kind_.user_time_only) clock.timer = create_timer(tid, entry.slot, first_period);
  if (clock.timer >= 0 && kind_.uses_perf_event) ++counts_.on_timers;
  if (clock.timer < 0 && is_alive(tid)) ++counts_.unwatched;
  HOTSEAM_XLOG(debug, "sampler+thread",
               "thread " + std::to_string(tid) + (clock.timer >= 0 ? " added, on a CPU timer" : " has no clock"));
}

void CpuClocks::release(Entry& entry) {
  if (std::exchange(entry.has_ended, true)) return;
  ThreadClock& clock = sampler_.tables.clocks[entry.slot];
  const int tid = clock.tid;
  // Another thread runs on while we work, and that time is past the end of the profile.
  uint64_t cpu_ns = read_clock(cpu_clock_of(tid));
  disarm(clock);
  clock.tid = 0;
  if (tid == gettid()) cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
  const uint32_t missed = clock.take_due(static_cast<int64_t>(cpu_ns), sampler_.interval_ns);
  if (missed != 0 && !kind_.user_time_only && sampler_.running) send_unsampled(sampler_, tid, missed);
  free_slots_.push_back(entry.slot);
  HOTSEAM_XLOG(debug, "sampler+thread", "thread " + std::to_string(tid) + " removed");
}

}  // namespace hotseam::agent
