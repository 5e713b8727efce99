#include "agent/sampler.hpp"

#include <linux/perf_event.h>
#include <sys/prctl.h>

#include "agent/stack_sender.hpp"
#include "unwind/x86_64/blocked_frame.hpp"

namespace hotseam::agent {

std::atomic<Sampler*> g_sampler;

namespace {

using unwind::Address;
using unwind::ProcessMemory;
using unwind::system_call;

constexpr std::string_view kRunning = "running";

// Null unless it is the current thread's. It sets `tid`.
ThreadClock* clock_that_sent(Sampler& sampler, const siginfo_t& info, int& tid) {
  size_t index = kMostThreads;
  if (info.si_code == SI_TIMER) index = static_cast<unsigned>(info.si_value.sival_int) & ~kWallTimer;
  if (info.si_code == POLL_IN && info.si_fd >= 0 && info.si_fd < kHighestPerfFd) {
    index = sampler.tables.clock_of_fd[info.si_fd];
  }
  ThreadClock* clock = index < kMostThreads ? &sampler.tables.clocks[index] : nullptr;
  if (clock != nullptr && (tid = clock->tid) == own_tid_by_c_library()) return clock;
  tid = static_cast<int>(system_call(SYS_gettid));
  if (clock != nullptr && clock->tid == tid) return clock;
  // Many threads share the number of a descriptor that was closed.
  clock = &sampler.tables.clocks[sampler.tables.clock_of_tid[static_cast<uint16_t>(tid)]];
  return (info.si_code == POLL_IN || info.si_code == POLL_HUP) && clock->tid == tid ? clock : nullptr;
}

int64_t own_cpu_ns() {
  return static_cast<int64_t>(read_clock(CLOCK_THREAD_CPUTIME_ID));
}

// Reading the thread's CPU clock is a system call, and may cost the thread its processor. If perf_event signals again
// after about one interval, no signal was lost in between. Time that a hypervisor stole is put right soon after.
int64_t estimate_cpu_ns(const Sampler& sampler, ThreadClock& clock, uint64_t now_ns) {
  constexpr int64_t kLongestEstimateNs = 8'000'000;
  const int64_t interval_ns = sampler.interval_ns;
  const auto gap_ns = static_cast<int64_t>(now_ns - std::exchange(clock.last_signal_ns, now_ns));
  const bool is_regular = clock.timer < 0 && !clock.in_first_period && std::abs(gap_ns - interval_ns) < interval_ns / 2;
  if (is_regular && clock.last_cpu_ns + interval_ns < clock.estimates_until_ns) return clock.last_cpu_ns += interval_ns;
  clock.last_cpu_ns = own_cpu_ns();
  clock.estimates_until_ns = clock.last_cpu_ns + kLongestEstimateNs;
  return clock.last_cpu_ns;
}

uint32_t intervals_due(Sampler& sampler, ThreadClock& clock, int64_t cpu_ns) {
  const int perf_fd = clock.perf_fd;
  if (clock.in_first_period.exchange(false) && perf_fd >= 0) {
    system_call(SYS_ioctl, perf_fd, PERF_EVENT_IOC_PERIOD, &sampler.interval_ns);
  }
  if (cpu_ns < clock.rests_until_ns) {
    ++sampler.postponed;
    return 0;
  }
  if (sampler.user_time_only) return 1;
  // perf_event keeps time by itself, and may be a little early.
  return clock.take_due(cpu_ns + (clock.timer < 0 ? sampler.interval_ns / 2 : 0), sampler.interval_ns);
}

// A walk that takes longer than the interval would be followed by the next at once, and the thread would never get on.
// So the thread keeps at least half of its time, and the next sample stands for the intervals that were passed over.
void rest_if_slow(const Sampler& sampler, ThreadClock& clock, int64_t cpu_ns_before, uint64_t elapsed_ns) {
  if (static_cast<int64_t>(elapsed_ns) < sampler.interval_ns / 2) return;
  const int64_t cpu_ns = own_cpu_ns();
  clock.rests_until_ns = cpu_ns + (cpu_ns - cpu_ns_before);
  clock.estimates_until_ns = 0;
}

// A fault while its signal is blocked kills the process. Returning from the handler restores the mask.
void unblock_faults(const ucontext_t& context) {
  const uint64_t faults = kFaultSignals;
  if ((context.uc_sigmask.__val[0] & faults) != 0) system_call(SYS_rt_sigprocmask, SIG_UNBLOCK, &faults, 0, 8);
}

// Samples the interrupted thread.
void send_own_stack(Sampler& sampler, const ucontext_t& context, const StackRequest& request) {
  unblock_faults(context);
  const auto top = unwind::interrupted_frame(sampler.memory(), reinterpret_cast<Address>(&context));
  if (!top || !send_stack(sampler, *top, request)) sampler.dropped += request.count;
}

[[gnu::noinline]] void sample_cpu(Sampler& sampler, ThreadClock& clock, int tid, const ucontext_t& context) {
  const uint64_t start_ns = monotonic_ns();
  const int64_t cpu_ns = estimate_cpu_ns(sampler, clock, start_ns);
  const uint32_t count = intervals_due(sampler, clock, cpu_ns);
  if (count == 0) return;
  send_own_stack(sampler, context,
                 {.tid = tid, .count = count, .most_sites = sampler.max_depth, .perf_ring = clock.perf_ring});
  rest_if_slow(sampler, clock, cpu_ns, monotonic_ns() - start_ns);
}

[[gnu::noinline]] void sample_wall(Sampler& sampler, ThreadClock& clock, int tid, const ucontext_t& context) {
  const uint32_t count = clock.wall_owed.exchange(0);
  if (count == 0) return;
  const MeasuredMessage measured{count * sampler.wall_ns};
  send_own_stack(sampler, context,
                 {tid,
                  count,
                  sampler.max_depth,
                  Event::wall,
                  0,
                  {Outbox::head(measured), Outbox::bytes(kRunning.data(), kRunning.size())}});
}

// What the handler itself causes is not counted. It may bring another signal, which then finds nothing due.
[[gnu::noinline]] void sample_counter(Sampler& sampler, ThreadClock& clock, int tid, const ucontext_t& context) {
  PerfCounter& counter = clock.counter;
  const std::optional<uint64_t> before = counter.value();
  if (!before) return;
  const uint32_t count = counter.take_due(*before, sampler.perf_period);
  // The signal has woken the thread, so its going back to sleep is our doing.
  if (sampler.counts_switches && unwind::has_cut_system_call(context)) ++counter.accounted;
  if (count == 0) return;
  const MeasuredMessage measured{count * sampler.perf_period};
  send_own_stack(sampler, context,
                 {tid, count, sampler.max_depth, Event::perf, 0, {Outbox::head(measured)}, counter.ring});
  if (!sampler.counts_switches) counter.accounted += counter.value().value_or(*before) - *before;
}

// What each sample needs, all at once.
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

void handle(Sampler& sampler, const siginfo_t& info, const ucontext_t& context) {
  int tid = 0;
  ThreadClock* clock = clock_that_sent(sampler, info, tid);
  if (clock == nullptr) return;
  if (info.si_code == SI_TIMER) {
    const bool is_wall = (info.si_value.sival_int & kWallTimer) != 0;
    return is_wall ? sample_wall(sampler, *clock, tid, context) : sample_cpu(sampler, *clock, tid, context);
  }
  if (info.si_fd == clock->counter.fd) return sample_counter(sampler, *clock, tid, context);
  if (info.si_fd == clock->perf_fd || info.si_fd == clock->closed_fd) sample_cpu(sampler, *clock, tid, context);
}

}  // namespace

void on_sample_signal(int /*signal*/, siginfo_t* info, void* context) {
  unwind::allow_unaligned_access();
  Sampler* sampler = g_sampler;
  if (sampler == nullptr) return;
  fetch_state_ahead(*sampler);
  ++sampler->handlers_at_work;
  if (sampler->running) handle(*sampler, *info, *static_cast<const ucontext_t*>(context));
  --sampler->handlers_at_work;
}

bool send_own_name(Sampler& sampler, int tid) {
  if (send_vm_name(sampler, tid, own_vm_thread(sampler.threads))) return true;
  send_own_kernel_name(sampler, tid);
  return false;
}

[[gnu::noinline]] bool send_vm_name(Sampler& sampler, int tid, Address vm_thread) {
  const hotspot::ThreadLayout* layout = sampler.threads;
  if (layout == nullptr || vm_thread == 0) return false;
  const ProcessMemory memory = sampler.memory();
  const hotspot::ThreadView thread(memory, sampler.vm, *layout, vm_thread);
  hotspot::ThreadName name;
  if (thread.tid() != tid || !thread.read_name(name)) return false;
  sampler.outbox.send_thread_news(tid, ThreadNews::vm_name, name.text.data(), name.size);
  return true;
}

void send_own_kernel_name(Sampler& sampler, int tid) {
  std::array<char, 16> name{};
  if (system_call(SYS_prctl, PR_GET_NAME, name.data()) != 0) return;
  sampler.outbox.send_thread_news(tid, ThreadNews::kernel_name, name.data(), name.size());
}

void send_unsampled(Sampler& sampler, int tid, uint32_t count) {
  const SampleMessage sample{monotonic_ns(), static_cast<uint32_t>(tid), count, 0, WalkEnd::not_sampled, false};
  if (sampler.outbox.send(MessageType::sample, {Outbox::head(sample)}) != Outbox::Outcome::sent)
    sampler.dropped += count;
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
  const Outbox::Outcome outcome = sampler.outbox.send(
      MessageType::sample, {Outbox::head(sample), Outbox::head(measured), Outbox::bytes(label.data(), label.size())});
  if (outcome != Outbox::Outcome::sent) sampler.dropped += count;
}

void send_owed_wall(Sampler& sampler, int tid, std::atomic<uint32_t>& owed) {
  send_unsampled(sampler, tid, Event::wall, owed.exchange(0), sampler.wall_ns, kRunning);
}

}  // namespace hotseam::agent
