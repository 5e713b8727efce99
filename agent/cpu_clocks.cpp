#include "agent/cpu_clocks.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "agent/contained.hpp"
#include "agent/perf/kernel_frames.hpp"
#include "agent/vm_thread_finder.hpp"
#include "base/file.hpp"
#include "base/option_values.hpp"
#include "base/xlog/xlog.hpp"

namespace hotseam::agent {
namespace {

using unwind::system_call;

constexpr const char* kThreadsFolder = "/proc/self/task";
// The kernel's shortest period for a software clock.
constexpr uint64_t kShortestPeriodNs = 10'000;
// The usual tick of the kernel. A CPU timer cannot keep a shorter interval.
constexpr int64_t kTickNs = 4'000'000;
// A sixteenth of the mappings that a process may have by default.
constexpr size_t kMostMappings = 4096;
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

bool is_alive(int tid) {
  return system_call(SYS_tgkill, getpid(), tid, 0) != -ESRCH;
}

PerfRequest cpu_request(const CpuClocks::Kind& kind, uint64_t first_period_ns) {
  return {&kCpuClockEvent, first_period_ns, kind.signal, kind.user_time_only, kind.has_kernel_frames};
}

Result<CpuClocks::Kind> choose_clock(const SamplingOptions& options, int signal) {
  using Kind = CpuClocks::Kind;
  if (!options.samples_cpu) return Kind{signal, false, false, "none", false};
  if (options.clock == CpuClock::timer) {
    if (options.user_time_only) return Error{"option 'alluser' needs perf_event; remove it, or use 'event=cpu'"};
    return Kind{signal, false, false, "CPU timers"};
  }
  const Kind perf{signal, true, options.user_time_only,
                  options.user_time_only ? "perf_event, user mode only" : "perf_event"};
  if (open_perf_event(cpu_request(perf, kSecond), gettid())) return perf;

  // An ordinary user may often count user mode only. That would lose the time in system calls, which timers do not.
  const std::string refusal = system_error("the kernel refuses perf events").message;
  if (options.clock == CpuClock::perf_event || options.user_time_only) {
    return Error{refusal + "; use 'event=cpu' without 'alluser', or set kernel.perf_event_paranoid to 1"};
  }
  return Kind{signal, false, false, "CPU timers (" + refusal + ")"};
}

void choose_kernel_frames(CpuClocks::Kind& kind) {
  const bool clock_sees_kernel = kind.uses_perf_event && !kind.user_time_only;
  const bool counter_sees_kernel = kind.named.kind != nullptr && !kind.named.user_mode_only;
  std::string obstacle = "they need perf_event with kernel.perf_event_paranoid at 1 or less, and no 'alluser'";
  if (clock_sees_kernel || counter_sees_kernel) {
    obstacle = obstacle_to_kernel_frames(clock_sees_kernel ? cpu_request(kind, kSecond) : kind.named);
  }
  kind.has_kernel_frames = clock_sees_kernel && obstacle.empty();
  kind.named.with_kernel_frames = counter_sees_kernel && obstacle.empty();
  kind.kernel_frames = obstacle.empty() ? "on" : "off: " + obstacle;
  if (obstacle.empty() && kind.samples_cpu && !clock_sees_kernel) kind.kernel_frames += ", but not for CPU timers";
  if (kind.named.kind != nullptr && !counter_sees_kernel) {
    kind.kernel_frames += "; " + std::string(kind.named.kind->name) + " are counted in user mode only";
  }
}

}  // namespace

Result<CpuClocks::Kind> CpuClocks::choose_kind(const SamplingOptions& options, int signal) {
  Result<Kind> kind = choose_clock(options, signal);
  if (!kind) return kind;
  if (!options.perf_event.empty()) {
    const Result<PerfRequest> named =
        choose_named_event(options.perf_event, options.perf_period, options.user_time_only, signal);
    if (!named) return named.error();
    kind->named = *named;
  }
  choose_kernel_frames(*kind);
  return kind;
}

CpuClocks::CpuClocks(Sampler& sampler, Kind kind)
    : sampler_(sampler), kind_(std::move(kind)), phase_(read_clock(CLOCK_MONOTONIC) * kGoldenRatio) {}

void CpuClocks::start() {
  sampler_.signal = kind_.signal;
  sampler_.perf_period = kind_.named.period;
  sampler_.counts_switches = kind_.named.kind == find_perf_event("context-switches");
  if (kind_.has_kernel_frames || kind_.named.with_kernel_frames) sampler_.boot_id = read_boot_id();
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
    if (send_vm_name(sampler_, tid, vm_thread)) set_vm_thread(entry, vm_thread);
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
  set_vm_thread(threads_[tid], vm_thread);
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

bool CpuClocks::has_as_many_as_the_kernel() {
  // The folder has a link for each thread, and two of its own.
  struct stat folder {};
  if (stat(kThreadsFolder, &folder) != 0) return false;
  const std::lock_guard lock(mutex_);
  return folder.st_nlink == sampler_.tables.used_clocks - free_slots_.size() + 2;
}

void CpuClocks::change_signal(int signal) {
  const std::lock_guard lock(mutex_);
  sampler_.signal = kind_.signal = kind_.named.signal = signal;
  for (auto& [tid, entry] : threads_) {
    if (entry.has_ended) continue;
    const unwind::Address vm_thread = entry.vm_thread;
    release(entry);
    add(tid, Found::when_we_started);
    set_vm_thread(entry, vm_thread);
  }
}

void CpuClocks::stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  for (auto& thread : threads_) {
    contained([&] { release(thread.second); });  // it allocates only once the clock is stopped
    name_late(thread.first, thread.second);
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

void CpuClocks::set_vm_thread(Entry& entry, unwind::Address vm_thread) {
  entry.vm_thread = vm_thread;
  if (!entry.has_ended) sampler_.tables.clocks[entry.slot].vm_thread = vm_thread;
}

// Many of the JVM's threads are sampled as they start, before they have a name, and then sleep for good.
void CpuClocks::name_late(int tid, const Entry& entry) {
  ThreadClock& clock = sampler_.tables.clocks[entry.slot];
  const bool is_wanted = stopped_ || (!entry.has_ended && clock.lacks_vm_name);
  if (is_wanted && send_vm_name(sampler_, tid, entry.vm_thread)) clock.lacks_vm_name = false;
}

void CpuClocks::add(int tid, Found found) {
  std::atomic<uint32_t>& used_slots = sampler_.tables.used_clocks;
  if (free_slots_.empty() && used_slots < kMostThreads) free_slots_.push_back(used_slots++);
  Entry& entry = threads_[tid] = {0, free_slots_.empty()};
  if (entry.has_ended) {
    ++counts_.unwatched;
    return;
  }
  entry.slot = free_slots_.back();
  free_slots_.pop_back();

  ThreadClock& clock = sampler_.tables.clocks[entry.slot];
  clock.next_due_ns = INT64_MAX;
  clock.lacks_vm_name = true;
  clock.rests_until_ns = 0;
  clock.in_first_period = true;
  clock.timer = -1;
  clock.perf_fd = -1;
  clock.closed_fd = -1;
  clock.counter.fd = -1;
  clock.wall_owed = 0;
  clock.vm_thread = 0;
  clock.tid = tid;
  if (kind_.samples_cpu) start_clock(tid, entry, found);
  if (kind_.named.kind != nullptr) start_counter(tid, entry.slot);
}

// With a random phase, a thread that runs for a tenth of an interval has one chance in ten of a sample. Steps of the
// golden ratio from a random start give each thread that chance, and ten such threads one sample rather than 0 to 3.
int64_t CpuClocks::next_phase_ns() {
  phase_ += kGoldenRatio;
  return 1 +
         static_cast<int64_t>(static_cast<double>(phase_) * 0x1p-64 * static_cast<double>(sampler_.interval_ns - 1));
}

void CpuClocks::start_clock(int tid, Entry& entry, Found found) {
  const uint16_t slot = entry.slot;
  const int64_t interval = sampler_.interval_ns;
  const auto cpu_ns = static_cast<int64_t>(read_clock(cpu_clock_of(tid)));
  ThreadClock& clock = sampler_.tables.clocks[slot];
  clock.next_due_ns = (found == Found::when_we_started ? cpu_ns : 0) + next_phase_ns();
  // The first sample can stand for the thread's start-up, but not for all that one did before we found it.
  if (found == Found::later && !kind_.user_time_only) {
    if (const uint32_t missed = clock.take_due(cpu_ns, interval)) send_unsampled(sampler_, tid, missed);
  }

  const uint64_t first_period = std::max<int64_t>(clock.next_due_ns - cpu_ns, kShortestPeriodNs);
  UniqueFd fd = kind_.uses_perf_event ? open_perf_event(cpu_request(kind_, first_period), tid) : UniqueFd();
  if (fd && may_keep(fd.get())) {
    sampler_.tables.clock_of_fd[fd.get()] = slot;
    if (kind_.has_kernel_frames) clock.perf_ring = ring_for(fd.get());
    clock.perf_fd = fd.release();
    ioctl(clock.perf_fd, PERF_EVENT_IOC_ENABLE, 0);
    HOTSEAM_XLOG(debug, "sampler+thread", "thread " + std::to_string(tid) + " added, on perf_event");
    return;
  }
  if (fd && start_without_descriptor(tid, entry, std::move(fd)) && interval < kTickNs) return;
  if (!kind_.user_time_only) clock.timer = create_cpu_timer(tid, kind_.signal, slot);
  const itimerspec times{timespec_of(interval), timespec_of(first_period)};
  if (clock.timer >= 0) system_call(SYS_timer_settime, clock.timer, 0, &times, 0);
  if (clock.timer >= 0 && kind_.uses_perf_event) ++counts_.on_timers;
  if (clock.timer < 0 && is_alive(tid)) ++counts_.unwatched;
  HOTSEAM_XLOG(debug, "sampler+thread",
               "thread " + std::to_string(tid) + (clock.timer >= 0 ? " added, on a CPU timer" : " has no clock"));
}

// A perf_event lives, and signals, for as long as a page of it is mapped. But its period can no longer be changed.
// At a short interval, the first period is a whole one too. At a long one, the event signals once, with POLL_HUP, at
// the end of the first period, which a timer would miss in a thread that soon ends; a timer does the rest.
bool CpuClocks::start_without_descriptor(int tid, Entry& entry, UniqueFd fd) {
  SamplerTables& tables = sampler_.tables;
  std::atomic<uint16_t>& index = tables.clock_of_tid[static_cast<uint16_t>(tid)];
  const ThreadClock& rival = tables.clocks[index];
  const bool is_taken = rival.closed_fd >= 0 && static_cast<uint16_t>(rival.tid) == static_cast<uint16_t>(tid);
  const bool signals_once = sampler_.interval_ns >= kTickNs;
  if (mappings_ == kMostMappings || is_taken || (signals_once && kind_.user_time_only)) return false;
  if (!signals_once && ioctl(fd.get(), PERF_EVENT_IOC_PERIOD, &sampler_.interval_ns) != 0) return false;
  void* mapping = mmap(nullptr, mapping_size(), PROT_READ, MAP_SHARED, fd.get(), 0);
  if (mapping == MAP_FAILED) return false;
  entry.mapping = mapping;
  ++mappings_;
  index = entry.slot;
  ThreadClock& clock = tables.clocks[entry.slot];
  if (mapping_size() == kPerfRingSize) clock.perf_ring = reinterpret_cast<unwind::Address>(mapping);
  clock.closed_fd = fd.get();
  ioctl(fd.get(), signals_once ? PERF_EVENT_IOC_REFRESH : PERF_EVENT_IOC_ENABLE, signals_once ? 1 : 0);
  HOTSEAM_XLOG(debug, "sampler+thread", "thread " + std::to_string(tid) + " has a perf_event with no descriptor");
  return true;
}

size_t CpuClocks::mapping_size() const {
  return kind_.has_kernel_frames && sampler_.interval_ns < kTickNs ? kPerfRingSize : kPerfPage;
}

void CpuClocks::start_counter(int tid, uint16_t slot) {
  PerfCounter& counter = sampler_.tables.clocks[slot].counter;
  UniqueFd fd = open_perf_event(kind_.named, tid);
  if (!fd || !may_keep(fd.get()) || ioctl(fd.get(), PERF_EVENT_IOC_ID, &counter.id) != 0) {
    if (is_alive(tid)) ++counts_.uncounted;
    return;
  }
  sampler_.tables.clock_of_fd[fd.get()] = slot;
  counter.accounted = 0;
  if (kind_.named.with_kernel_frames) counter.ring = ring_for(fd.get());
  counter.fd = fd.release();
  ioctl(counter.fd, PERF_EVENT_IOC_ENABLE, 0);
}

unwind::Address CpuClocks::ring_for(int fd) {
  const unwind::Address ring = map_perf_ring(fd);
  if (ring == 0 && errno != ENODEV) ++counts_.without_ring;  // that is a thread which has ended
  return ring;
}

void CpuClocks::release(Entry& entry) {
  if (std::exchange(entry.has_ended, true)) return;
  ThreadClock& clock = sampler_.tables.clocks[entry.slot];
  const int tid = clock.tid;
  // Another thread runs on while we work, and that time is past the end of the profile.
  uint64_t cpu_ns = read_clock(cpu_clock_of(tid));
  const uint32_t periods =
      clock.counter.take_due(clock.counter.value().value_or(0), std::max<uint64_t>(kind_.named.period, 1));
  if (clock.timer >= 0) system_call(SYS_timer_delete, std::exchange(clock.timer, -1));
  if (entry.mapping != nullptr) {
    clock.closed_fd = -1;
    clock.perf_ring = 0;
    munmap(std::exchange(entry.mapping, nullptr), mapping_size());
    --mappings_;
  }
  close_perf_event(clock.perf_fd, clock.perf_ring);
  close_perf_event(clock.counter.fd, clock.counter.ring);
  clock.tid = 0;
  if (tid == gettid()) cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
  const uint32_t missed = clock.take_due(static_cast<int64_t>(cpu_ns), sampler_.interval_ns);
  if (sampler_.running) {
    if (missed != 0 && !kind_.user_time_only) send_unsampled(sampler_, tid, missed);
    send_unsampled(sampler_, tid, Event::perf, periods, kind_.named.period, "");
    send_owed_wall(sampler_, tid, clock.wall_owed);
  }
  free_slots_.push_back(entry.slot);
  HOTSEAM_XLOG(debug, "sampler+thread", "thread " + std::to_string(tid) + " removed");
}

}  // namespace hotseam::agent
