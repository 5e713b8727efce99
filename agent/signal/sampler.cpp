#include "agent/signal/sampler.hpp"

#include <linux/perf_event.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "agent/signal/signal_stacks.hpp"
#include "agent/signal/stack_sender.hpp"
#include "base/thread_states.hpp"
#include "unwind/common/fault_handler.hpp"

namespace hotseam::agent {

std::atomic<Sampler*> g_sampler;

namespace {

using unwind::Address;
using unwind::ProcessMemory;
using unwind::system_call;

// The clock that sent the signal, or null if it is not the current thread's. Sets `tid`.
ThreadClock* clock_that_sent(Sampler& sampler, const siginfo_t& info, int& tid) {
  size_t index = kMostThreads;
  if (info.si_code == SI_TIMER) index = static_cast<unsigned>(info.si_value.sival_int) & ~kWallTimer;
  const bool is_perf_event = info.si_code == POLL_IN || info.si_code == POLL_HUP;
  if (is_perf_event && info.si_fd >= 0 && info.si_fd < kHighestPerfFd) {
    index = sampler.tables.clock_of_fd[info.si_fd];
  }
  ThreadClock* clock = index < kMostThreads ? &sampler.tables.clocks[index] : nullptr;
  if (clock != nullptr && (tid = clock->tid) == own_tid_by_c_library()) return clock;
  tid = static_cast<int>(system_call(SYS_gettid));
  if (clock != nullptr && clock->tid == tid) return clock;
  // Many threads share the number of a descriptor that was closed.
  clock = &sampler.tables.clocks[sampler.tables.clock_of_tid[static_cast<uint16_t>(tid)]];
  return is_perf_event && clock->tid == tid ? clock : nullptr;
}

int64_t own_cpu_ns() {
  return static_cast<int64_t>(read_clock(CLOCK_THREAD_CPUTIME_ID));
}

// The thread's CPU time at this signal. Reading it is a system call, so that is done at most once, and only if asked.
class CpuTime {
 public:
  int64_t ns() {
    if (ns_ == 0) ns_ = own_cpu_ns();
    return ns_;
  }

 private:
  int64_t ns_ = 0;
};

// Guarded reads may fault. Returning from the handler restores the mask.
void prepare_for_faults(Sampler& sampler, const ucontext_t& context) {
  const uint64_t faults = kFaultSignals;
  if ((context.uc_sigmask.__val[0] & faults) != 0) system_call(SYS_rt_sigprocmask, SIG_UNBLOCK, &faults, 0, 8);
  // A handler that was installed past our hooks would take our faults for crashes.
  if (!sampler.reads_through_kernel && !unwind::fault_guard_is_first(SIGSEGV)) sampler.reads_through_kernel = true;
}

unwind::KernelVisit last_kernel_visit(Sampler& sampler, const ucontext_t& context) {
  if constexpr (!unwind::kRegistersShowKernelVisit) prepare_for_faults(sampler, context);
  return unwind::last_kernel_visit(sampler.memory(), context);
}

// Whether the tick whose signal this is found the thread in the kernel. Its sample stands for `interval_ns`.
bool tick_was_in_kernel(ThreadClock& clock, const unwind::KernelVisit& visit, uint64_t interval_ns) {
  if constexpr (unwind::kRegistersShowKernelVisit) {
    if (visit.is_system_call || !visit.may_be_fault) return visit.is_system_call;
    const uint64_t now_ns = kernel_ticks_ns(clock.tid);
    return std::exchange(clock.kernel_ticks_ns, now_ns) != now_ns;
  }
  // Any load or store looks like a fault, so it counts as one only while system calls leave kernel time unexplained.
  const bool is_in_kernel = visit.is_system_call || (visit.may_be_fault && kernel_ticks_ns(clock.tid) >
                                                                               clock.kernel_ticks_ns + interval_ns / 2);
  if (is_in_kernel) clock.kernel_ticks_ns += interval_ns;
  return is_in_kernel;
}

// A perf_event's first period is only part of an interval, and repeats until the handler changes it. If it ended in the
// kernel, no signal was sent; this signal is then from a repetition, and is not a sample.
bool ends_first_period(const Sampler& sampler, ThreadClock& clock, int64_t cpu_ns) {
  // Where a signal takes a third of an interval to arrive, every one looks late.
  constexpr int kMostAims = 3;
  const int64_t interval_ns = sampler.interval_ns;
  const bool is_on_time = cpu_ns - clock.perf_aims_at_ns < (clock.perf_aims_at_ns - clock.perf_aims_from_ns) / 2;
  const bool aims_again = !is_on_time && ++clock.perf_misses < kMostAims;
  const int64_t period_ns = aims_again ? interval_ns - (cpu_ns - clock.account.origin_ns) % interval_ns : interval_ns;
  clock.perf_aims_from_ns = cpu_ns;
  clock.perf_aims_at_ns = aims_again ? cpu_ns + period_ns : 0;
  if (const int perf_fd = clock.perf_fd; perf_fd >= 0)
    system_call(SYS_ioctl, perf_fd, PERF_EVENT_IOC_PERIOD, &period_ns);
  return is_on_time;
}

auto owed_to(const Sampler& sampler, const ThreadClock& clock, CpuTime& cpu) {
  return [&] { return clock.account.owed(cpu.ns(), sampler.interval_ns); };
}

int64_t trimmed(Sampler& sampler, ThreadClock& clock, CpuTime& cpu, int64_t measured, bool is_tick) {
  return sampler.account.trim(clock.account, measured, is_tick, owed_to(sampler, clock, cpu));
}

int64_t measured_by_perf_event(Sampler& sampler, ThreadClock& clock, CpuTime& cpu, const unwind::KernelVisit& visit) {
  if (clock.perf_aims_at_ns != 0 && !ends_first_period(sampler, clock, cpu.ns())) return 0;
  if (!sampler.signals_in_kernel) {
    if (clock.timer < 0) return 1;  // the kernel's time is not wanted
    // An interrupt that the kernel held back arrives just after the system call. Ticks count that time as the kernel's.
    return visit.is_system_call ? 0 : trimmed(sampler, clock, cpu, 1, false);
  }
  // The signals of a long system call merge into one. perf_event keeps time by itself, and may be a little early.
  return clock.account.owed(cpu.ns() + sampler.interval_ns / 2, sampler.interval_ns);
}

// Since this was last asked.
bool has_slept(ThreadClock& clock) {
  rusage usage;
  return system_call(SYS_getrusage, RUSAGE_THREAD, &usage) != 0 ||
         std::exchange(clock.sleeps, usage.ru_nvcsw) != usage.ru_nvcsw;
}

int64_t measured_by_timer(Sampler& sampler, ThreadClock& clock, CpuTime& cpu, int64_t by_ticks, bool is_in_kernel) {
  const int64_t until_ns = clock.perf_until_ns;
  const bool is_beside_perf_event = until_ns != 0 && (until_ns == INT64_MAX || cpu.ns() < until_ns);
  if (is_beside_perf_event && !is_in_kernel) {
    clock.ticks.skip(by_ticks);
    return 0;
  }
  const std::optional<int64_t> cpu_ns = has_slept(clock) ? std::nullopt : std::optional(cpu.ns());
  int64_t measured = clock.ticks.weigh(by_ticks, cpu_ns, sampler.interval_ns);
  if (is_beside_perf_event) measured = trimmed(sampler, clock, cpu, measured, true);
  // If the signal was long delayed, the ledger may have written off some of these intervals already.
  if (measured <= sampler.account.tolerance) return measured;
  return std::min(measured, clock.account.owed(cpu.ns(), sampler.interval_ns));
}

// True if this sample is skipped after a slow walk. Its intervals are added to the next sample.
bool is_throttled(Sampler& sampler, ThreadClock& clock, CpuTime& cpu, uint32_t count) {
  if (clock.throttled_until_ns != 0 && cpu.ns() >= clock.throttled_until_ns) clock.throttled_until_ns = 0;
  if (clock.throttled_until_ns == 0) return false;
  clock.postponed += count;
  ++sampler.postponed;
  return true;
}

// A walk that takes longer than the interval would be followed by the next at once, and the thread would never get on.
// So the thread keeps at least half of its time. Reading its CPU clock is a system call, made only after a slow walk.
template <class Walk>
void walk_and_throttle_if_slow(const Sampler& sampler, ThreadClock& clock, CpuTime& cpu, Walk walk) {
  const int64_t cpu_ns_before = clock.last_walk_was_slow ? cpu.ns() : 0;
  const uint64_t start_ns = monotonic_ns();
  walk();
  clock.last_walk_was_slow = static_cast<int64_t>(monotonic_ns() - start_ns) >= sampler.interval_ns / 2;
  if (!clock.last_walk_was_slow || cpu_ns_before == 0) return;
  const int64_t cpu_ns = own_cpu_ns();
  clock.throttled_until_ns = cpu_ns + (cpu_ns - cpu_ns_before);
}

// Prefetches what every sample reads, so that the cache misses overlap.
void fetch_state_ahead(const Sampler& sampler) {
  constexpr size_t kLine = 64;
  for (size_t at = 0; at < sizeof sampler; at += kLine) unwind::fetch_ahead(reinterpret_cast<Address>(&sampler) + at);
  const Workspace& workspace = sampler.tables.workspaces.front();
  __builtin_prefetch(&workspace);
  __builtin_prefetch(&workspace.virtual_thread);
  __builtin_prefetch(&sampler.tables.cache_in_use);
  __builtin_prefetch(sampler.threads.load(std::memory_order_relaxed));
  sampler.outbox.ring().fetch_head_ahead();
}

// Samples the interrupted thread.
void send_own_stack(Sampler& sampler, const ucontext_t& context, const StackRequest& request) {
  const auto top = unwind::interrupted_frame(sampler.memory(), reinterpret_cast<Address>(&context));
  if (!top || !send_stack(sampler, *top, request)) sampler.dropped += request.count;
}

[[gnu::noinline]] void sample_cpu(Sampler& sampler, ThreadClock& clock, int tid, const siginfo_t& info,
                                  const ucontext_t& context) {
  const bool is_tick = info.si_code == SI_TIMER;
  const unwind::KernelVisit visit = last_kernel_visit(sampler, context);
  const int64_t by_ticks = is_tick ? int64_t{1} + info.si_overrun : 0;
  const bool is_in_kernel = is_tick && tick_was_in_kernel(clock, visit, by_ticks * sampler.interval_ns);
  CpuTime cpu;
  const int64_t measured = is_tick ? measured_by_timer(sampler, clock, cpu, by_ticks, is_in_kernel)
                                   : measured_by_perf_event(sampler, clock, cpu, visit);
  if (measured <= 0) return;
  if (is_tick) fetch_state_ahead(sampler);
  const uint32_t count = sampler.account.count(clock.account, measured, is_tick, owed_to(sampler, clock, cpu));
  if (count == 0 || is_throttled(sampler, clock, cpu, count)) return;
  StackRequest request{.tid = tid, .count = count + std::exchange(clock.postponed, 0), .most_sites = sampler.max_depth};
  if (measured > 1) request.duration_ns = measured * sampler.interval_ns;
  if constexpr (unwind::kRegistersShowKernelVisit) prepare_for_faults(sampler, context);  // else it is done
  if (const Address ring = clock.perf_ring; ring != 0 && (is_in_kernel || sampler.signals_in_kernel)) {
    const ProcessMemory memory = sampler.memory();
    request.kernel = is_in_kernel ? kernel_chain_for(memory, ring, visit, sampler.kernel_entries)
                                  : newest_kernel_chain(memory, ring);
  }
  walk_and_throttle_if_slow(sampler, clock, cpu, [&] { send_own_stack(sampler, context, request); });
}

// A sample should show where the thread was just after it was seen running. If that was in the kernel, the perf event
// comes late.
bool comes_late_from_kernel(WallRequest& wall) {
  // A thread that needs this long for so little CPU time seldom meets a tick, so do not wait for one.
  constexpr uint64_t kLongestWaitNs = 2'000'000;
  return monotonic_ns() - wall.asked_ns <= kLongestWaitNs && wall.timer >= 0 &&
         wall.event.value().value_or(0) >= WallRequest::kDelayNs * 7 / 4;
}

bool send_running_stack(Sampler& sampler, int tid, const ucontext_t& context, RunningStack kind) {
  prepare_for_faults(sampler, context);
  const MeasuredMessage measured{.key = static_cast<uint64_t>(kind)};
  const auto top = unwind::interrupted_frame(sampler.memory(), reinterpret_cast<Address>(&context));
  return top && send_stack(sampler, *top, {tid, 1, sampler.max_depth, Event::wall, 0, {Outbox::head(measured)}});
}

[[gnu::noinline]] void answer_probes(Sampler& sampler, int tid, const ucontext_t& context) {
  auto& [states, probes] = sampler.tables.probes;
  for (size_t i = 0; i < states.size(); ++i) {
    int asked = tid;
    if (states[i] != tid || !states[i].compare_exchange_strong(asked, StackProbe::kBeingAnswered)) continue;
    prepare_for_faults(sampler, context);
    StackProbe& probe = probes[i];
    uint32_t value = 0;
    const auto top = unwind::interrupted_frame(sampler.memory(), reinterpret_cast<Address>(&context));
    const bool is_answered = top && sampler.memory().read(probe.word, value) && value == probe.expected &&
                             send_stack(sampler, *top,
                                        {.tid = tid,
                                         .most_sites = std::min<size_t>(sampler.max_depth, probe.sites.size()),
                                         .event = Event::holders,
                                         .probe = &probe});
    states[i] = is_answered ? StackProbe::kAnswered : tid;
  }
}

[[gnu::noinline]] void sample_wall(Sampler& sampler, ThreadClock& clock, int tid, const siginfo_t& info,
                                   const ucontext_t& context) {
  constexpr int kMostTicks = 32;
  WallRequest& wall = clock.wall;
  const bool is_tick = info.si_code == SI_TIMER;
  if (!is_tick) wall.event_is_armed = false;
  if (const uint32_t count = clock.wall_owed.exchange(0); count != 0) {
    const bool is_late = !is_tick && comes_late_from_kernel(wall);
    if (is_late) wall.ticks_to_wait = kMostTicks;
    const RunningStack kind = is_late ? RunningStack::late : RunningStack::on_time;
    if (!send_running_stack(sampler, tid, context, kind)) sampler.dropped += count;
  }
  if (is_tick && wall.ticks_to_wait > 0) {
    const bool is_in_kernel = tick_was_in_kernel(clock, last_kernel_visit(sampler, context), 0);
    if (is_in_kernel) send_running_stack(sampler, tid, context, RunningStack::in_kernel);
    wall.ticks_to_wait = is_in_kernel ? 0 : wall.ticks_to_wait - 1;
  }
  if (wall.ticks_to_wait > 0) arm_cpu_timer(wall.timer, sampler.cpu_clock_step_ns);
}

// What the handler itself causes is not counted. It may bring another signal, which then finds nothing due.
[[gnu::noinline]] void sample_counter(Sampler& sampler, ThreadClock& clock, int tid, const ucontext_t& context) {
  PerfCounter& counter = clock.counter;
  const std::optional<uint64_t> before = counter.value();
  if (!before) return;
  const uint32_t count = counter.take_due(*before, sampler.perf_period);
  // Our signal woke the thread, so the switch when it goes back to sleep is not counted.
  if (sampler.counts_switches && last_kernel_visit(sampler, context).is_cut_short) ++counter.accounted;
  if (count == 0) return;
  prepare_for_faults(sampler, context);
  const MeasuredMessage measured{count * sampler.perf_period};
  send_own_stack(sampler, context,
                 {tid,
                  count,
                  sampler.max_depth,
                  Event::perf,
                  0,
                  {Outbox::head(measured)},
                  newest_kernel_chain(sampler.memory(), counter.ring)});
  if (!sampler.counts_switches) counter.accounted += counter.value().value_or(*before) - *before;
}

[[gnu::noinline]] void take_sample(Sampler& sampler, ThreadClock& clock, int tid, const siginfo_t& info,
                                   const ucontext_t& context) {
  const bool is_tick = info.si_code == SI_TIMER;
  const bool is_asked = is_tick ? (info.si_value.sival_int & kWallTimer) != 0 : info.si_fd == clock.wall.event.fd;
  // On gVisor's coarse clock both timers end at one step, and it drops the second signal.
  if (is_asked || sampler.cpu_clock_step_ns > 1) {
    answer_probes(sampler, tid, context);
    sample_wall(sampler, clock, tid, info, context);
  }
  if (is_asked) return;
  if (!is_tick && info.si_fd == clock.counter.fd) return sample_counter(sampler, clock, tid, context);
  if (is_tick || info.si_fd == clock.perf_fd || info.si_fd == clock.closed_fd) {
    sample_cpu(sampler, clock, tid, info, context);
  }
}

[[gnu::noinline]] bool read_and_send_name(Outbox& outbox, const hotspot::ThreadView<ProcessMemory>& thread, int tid,
                                          uint64_t stamp) {
  hotspot::ThreadName name;
  if (thread.tid() != tid || !thread.read_name(name)) return false;
  outbox.send_thread_update(tid, ThreadUpdate::vm_name, name.text.data(), name.size, stamp);
  return true;
}

// The stack that this starts on may have next to no room.
void handle(Sampler& sampler, const siginfo_t& info, ucontext_t& context) {
  int tid = 0;
  ThreadClock* clock = clock_that_sent(sampler, info, tid);
  if (clock == nullptr) return;
  const auto work = [&] { take_sample(sampler, *clock, tid, info, context); };
  const Address stack = clock->signal_stack;
  if (stack != 0 && reinterpret_cast<Address>(&tid) - stack < kSignalStackSize) return work();
  // Only a thread can give itself a signal stack. The kernel takes this one on when the handler returns.
  if (stack != 0 && context.uc_stack.ss_size == 0)
    context.uc_stack = {reinterpret_cast<void*>(stack), 0, kSignalStackSize};
  if (!sampler.tables.spare_stacks.run(work)) ++sampler.dropped;
}

}  // namespace

void on_sample_signal(int /*signal*/, siginfo_t* info, void* context) {
  unwind::allow_unaligned_access();
  Sampler* sampler = g_sampler;
  if (sampler == nullptr) return;
  // Beside perf_event, few ticks become samples.
  if (info->si_code != SI_TIMER) fetch_state_ahead(*sampler);
  ++sampler->handlers_at_work;
  if (sampler->running) handle(*sampler, *info, *static_cast<ucontext_t*>(context));
  --sampler->handlers_at_work;
}

bool send_own_name(Sampler& sampler, int tid) {
  if (send_vm_name(sampler, tid, own_vm_thread(sampler.threads))) return true;
  send_own_kernel_name(sampler, tid);
  return false;
}

[[gnu::flatten]] bool send_vm_name(Sampler& sampler, int tid, Address vm_thread) {
  const hotspot::ThreadLayout* layout = sampler.threads;
  if (layout == nullptr || vm_thread == 0) return false;
  const ProcessMemory memory = sampler.memory();
  const hotspot::ThreadView thread(memory, sampler.vm, *layout, vm_thread);
  const uint64_t stamp = thread.name_stamp();
  return sampler.outbox.is_last_update(tid, stamp) || read_and_send_name(sampler.outbox, thread, tid, stamp);
}

void send_own_kernel_name(Sampler& sampler, int tid) {
  std::array<char, 16> name{};
  if (system_call(SYS_prctl, PR_GET_NAME, name.data()) != 0) return;
  sampler.outbox.send_thread_update(tid, ThreadUpdate::kernel_name, name.data(), name.size());
}

void send_unsampled(Sampler& sampler, int tid, uint32_t count, uint64_t duration_ns) {
  SampleMessage sample{monotonic_ns(), static_cast<uint32_t>(tid), count, 0, WalkEnd::not_sampled, false};
  sample.duration_ns = duration_ns;
  if (!sampler.outbox.send_sample({Outbox::head(sample)})) sampler.dropped += count;
}

void send_marked(Sampler& sampler, int tid, uint32_t count, uint64_t duration_ns, std::string_view mark) {
  const ProcessMemory memory = sampler.memory();
  const unwind::Id site = RingCatalog(sampler.outbox, sampler.tables.ids, memory).define_mark(mark);
  SampleMessage sample{monotonic_ns(), static_cast<uint32_t>(tid), count, 1, WalkEnd::whole, false};
  sample.duration_ns = duration_ns;
  if (site == 0 || !sampler.outbox.send_sample({Outbox::head(sample), Outbox::head(site)})) sampler.dropped += count;
}

void send_unsampled(Sampler& sampler, int tid, Event event, uint32_t count, uint64_t unit, std::string_view label) {
  if (count == 0) return;
  const MeasuredMessage measured{count * unit};
  const SampleMessage sample{.time_ns = monotonic_ns(),
                             .tid = static_cast<uint32_t>(tid),
                             .count = count,
                             .end = WalkEnd::not_sampled,
                             .event = event,
                             .details_size = static_cast<uint32_t>(sizeof measured + label.size())};
  const bool is_sent = sampler.outbox.send_sample({Outbox::head(sample), Outbox::head(measured), Outbox::text(label)});
  if (!is_sent) sampler.dropped += count;
}

void send_owed_wall(Sampler& sampler, int tid, std::atomic<uint32_t>& owed) {
  send_unsampled(sampler, tid, Event::wall, owed.exchange(0), sampler.wall_ns, kRunningState);
}

}  // namespace hotseam::agent
