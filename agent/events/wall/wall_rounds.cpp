#include "agent/events/wall/wall_rounds.hpp"

#include <jvmti.h>
#include <unistd.h>

#include "agent/clocks/cpu_clocks.hpp"
#include "agent/inspect/waiter_stack.hpp"
#include "agent/record/thread_names.hpp"
#include "agent/signal/stack_sender.hpp"
#include "base/thread_id.hpp"
#include "base/units.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;
using unwind::Frame;

constexpr size_t kMostStillInMessage = 512;
constexpr int kMostLooks = 3;
// Limits for one round on reading /proc for threads that have not run.
constexpr uint32_t kMostKernelNames = 32;
constexpr uint32_t kMostWakingLooks = 256;
// After this long, running time is recorded without a stack: the thread may block the signal, or never meet a tick.
constexpr uint64_t kLongestWaitForStackNs = 5 * kSecond;
// A signal may take a tick to come, so a stack from within this much CPU time is as good as the signal's.
constexpr uint64_t kLongestSkidNs = 10 * kMillisecond;

}  // namespace

void WallRounds::set_java_threads(const JavaThreads& java) {
  java_.emplace(java);
  forget_stacks();
}

void WallRounds::forget_stacks() {
  for (Watch& watch : watches_) watch.has_stack = false;
}

void WallRounds::make_round(uint32_t count, uint64_t end_ns) {
  round_ = {end_ns, count * sampler_.wall_ns, count};
  ++round_number_;
  waking_looks_ = 0;
  rounds_per_name_ = 1 + std::exchange(native_threads_, 0) / kMostKernelNames;
  const uint64_t now_ns = monotonic_ns();
  since_last_round_ns_ = now_ns - std::exchange(round_ns_, now_ns);
  // A loop drops the ids of a cache some seconds after it has changed over, and may change back.
  const uint32_t cache = sampler_.tables.cache_in_use;
  if (std::exchange(cache_, cache) != cache || since_last_round_ns_ > 2 * kSecond) forget_stacks();
  const int rounds_tid = own_tid();
  watches_.resize(sampler_.tables.used_clocks);
  for (uint32_t slot = 0; slot < watches_.size(); ++slot) {
    Watch& watch = watches_[slot];
    if (const int tid = sampler_.tables.clocks[slot].tid; tid != watch.tid) {
      watch = {tid};
    }
    if (watch.tid != 0 && watch.tid != rounds_tid) visit(slot, watch);
    if (still_.size() == kMostStillInMessage) send_still();
  }
  send_still();
}

void WallRounds::visit(uint32_t slot, Watch& watch) {
  const uint64_t before_ns = std::exchange(watch.cpu_ns, read_clock(cpu_clock_of(watch.tid)));
  if (watch.cpu_ns == 0) return;
  const uint64_t used_ns = watch.cpu_ns - before_ns;
  // Object.notify changes a thread's state from waiting to blocked without waking it.
  const bool is_notified = watch.waiter != 0 && (status_of(watch.waiter) & JVMTI_THREAD_STATE_IN_OBJECT_WAIT) == 0;
  Activity activity = Activity::moved;
  if (used_ns == 0 && watch.has_stack && !is_notified) activity = look_for_waking(watch);
  if (used_ns != 0) watch.moved_ns = round_ns_;
  const bool never_stopped = before_ns != 0 && used_ns > since_last_round_ns_ - since_last_round_ns_ / 64;
  if (never_stopped) activity = Activity::running;
  for (int looks = 0; activity == Activity::moved && looks < kMostLooks; ++looks) {
    activity = look_at(sampler_.tables.clocks[slot], watch, used_ns != 0 && before_ns != 0);
  }
  watch.has_stack = activity == Activity::still;
  if (!watch.has_stack) watch.waiter = 0;
  if (activity == Activity::running || activity == Activity::moved) {
    return ask_for_stack(slot, watch, !never_stopped && seems_to_lack_core(watch, used_ns));
  }
  send_name(slot, watch, used_ns != 0);
  if (activity == Activity::lost) {
    const std::string message = message_without_stack(watch.tid, state_label({}, 0));
    if (!sampler_.outbox.send_sample({Outbox::text(message)})) {
      sampler_.dropped += round_.count;
      return;
    }
  }
  if (watch.has_stack && round_ns_ - watch.moved_ns > kLongestWaitForStackNs) settle_for_still_stack(slot, watch);
  still_.push_back(watch.tid);
}

bool WallRounds::collect_owed_stacks() {
  bool has_all = true;
  for (uint32_t slot = 0; slot < watches_.size(); ++slot) {
    const ThreadClock& clock = sampler_.tables.clocks[slot];
    Watch& watch = watches_[slot];
    if (clock.wall_owed == 0 || clock.tid != watch.tid) continue;
    watch.cpu_ns = read_clock(cpu_clock_of(watch.tid));
    const Activity activity = watch.cpu_ns == 0 ? Activity::lost : look_at(clock, watch, false);
    if (activity == Activity::still) settle_for_still_stack(slot, watch);
    if (activity == Activity::running || activity == Activity::moved) has_all = false;
  }
  return has_all;
}

// A thread that fell asleep before its signal came answers only when it runs again, which may be never.
void WallRounds::settle_for_still_stack(uint32_t slot, const Watch& watch) {
  std::atomic<uint32_t>& owed = sampler_.tables.clocks[slot].wall_owed;
  if (owed == 0 || watch.cpu_ns - watch.asked_cpu_ns > kLongestSkidNs) return;
  const RoundMessage no_intervals{};
  const auto tid = static_cast<uint32_t>(watch.tid);
  const auto outcome = sampler_.outbox.send(MessageType::round, {Outbox::head(no_intervals), Outbox::head(tid)});
  if (outcome == Outbox::Outcome::sent) owed = 0;
}

// Detects a thread that was woken and waits for a processor: its clock and stack have not changed, but it counts as
// running. Only threads that ran lately are checked, since the others spend next to no time in that state.
WallRounds::Activity WallRounds::look_for_waking(Watch& watch) {
  constexpr uint64_t kLatelyNs = 2 * kSecond;
  if (watch.is_woken || round_ns_ - watch.moved_ns > kLatelyNs || ++waking_looks_ > kMostWakingLooks ||
      watch.state.kind != KernelState::Kind::blocked ||
      read_kernel_state(watch.tid).kind != KernelState::Kind::running) {
    return Activity::still;
  }
  watch.is_woken = true;
  const bool is_sent = send_blocked_stack(watch);
  return is_sent && read_clock(cpu_clock_of(watch.tid)) == watch.cpu_ns ? Activity::still : Activity::running;
}

// Another thread may rename one that stands still.
void WallRounds::send_name(uint32_t slot, const Watch& watch, bool has_moved) {
  if (send_vm_name(sampler_, watch.tid, watch.vm_thread)) return;
  // The JVM's name could not be read just now, and the writer would ignore the kernel's.
  if (watch.vm_thread != 0 && !has_moved) return;
  ++native_threads_;
  if (!has_moved && (round_number_ + slot) % rounds_per_name_ != 0) return;
  const std::string name = read_kernel_name(watch.tid);
  if (!name.empty()) sampler_.outbox.send_thread_update(watch.tid, ThreadUpdate::kernel_name, name.data(), name.size());
}

// The writer uses the stack only if a later RoundMessage says that the thread did not run.
WallRounds::Activity WallRounds::look_at(const ThreadClock& clock, Watch& watch, bool has_run) {
  const KernelState state = read_kernel_state(watch.tid);
  if (state.kind == KernelState::Kind::running) return Activity::running;
  watch.vm_thread = vm_thread_of(clock, watch.tid);
  watch.state = state;
  watch.is_woken = false;
  const bool is_sent = send_blocked_stack(watch);
  const uint64_t before_ns = std::exchange(watch.cpu_ns, read_clock(cpu_clock_of(watch.tid)));
  if (watch.cpu_ns != before_ns) return Activity::moved;
  if (state.kind == KernelState::Kind::unknown) {
    if (!is_sent && has_run) return Activity::running;
    if (watch.cpu_ns != 0) ++counts_.unseen;  // else it has ended
  }
  return is_sent ? Activity::still : Activity::lost;
}

bool WallRounds::send_blocked_stack(Watch& watch) {
  const unwind::ProcessMemory memory = sampler_.memory();
  const bool is_java = watch.vm_thread != 0 &&
                       hotspot::ThreadView(memory, sampler_.vm, *sampler_.threads, watch.vm_thread).is_java_thread();
  const Address java_thread = is_java ? watch.vm_thread : 0;
  ucontext_t room{};
  const std::optional<Frame> top = blocked_top_frame(sampler_, watch.state, java_thread, room);
  const uint32_t status = status_of(java_thread);
  watch.waiter = (status & JVMTI_THREAD_STATE_IN_OBJECT_WAIT) != 0 ? java_thread : 0;
  const std::string_view label = watch.is_woken ? kNoCoreState : state_label(watch.state, status);
  const MeasuredMessage interval{sampler_.wall_ns};
  return top && send_stack(sampler_, *top,
                           {.tid = watch.tid,
                            .count = 0,
                            .most_sites = sampler_.max_depth,
                            .event = Event::wall,
                            .java_thread = java_thread,
                            .details = {Outbox::head(interval), Outbox::text(label)}});
}

// A look at this very moment would mislead: our own thread may have taken the core, or be throttled with the others. So
// this draws lots, with the share of its runnable time since the last round in which the thread had no core.
bool WallRounds::seems_to_lack_core(Watch& watch, uint64_t used_ns) {
  const uint64_t before_ns = std::exchange(watch.run_delay_ns, read_run_delay_ns(watch.tid));
  const auto elapsed_ns = static_cast<int64_t>(since_last_round_ns_);
  // The kernel books a wait only when it ends, which may be rounds after it began.
  int64_t& unspent_ns = watch.unspent_delay_ns;
  if (before_ns != 0 && watch.run_delay_ns > before_ns)
    unspent_ns += static_cast<int64_t>(watch.run_delay_ns - before_ns);
  const int64_t off_core_ns = std::max<int64_t>(elapsed_ns - static_cast<int64_t>(used_ns), 0);
  const int64_t delay_ns = used_ns == 0 ? elapsed_ns : std::clamp<int64_t>(unspent_ns, 0, off_core_ns);
  unspent_ns = used_ns == 0 ? unspent_ns - delay_ns : std::clamp<int64_t>(unspent_ns - delay_ns, 0, elapsed_ns);
  return used_ns == 0 ||
         std::uniform_int_distribution<int64_t>(1, delay_ns + static_cast<int64_t>(used_ns))(random_) <= delay_ns;
}

void WallRounds::ask_for_stack(uint32_t slot, Watch& watch, bool lacks_core) {
  if (!send_round(true, std::array{static_cast<uint32_t>(watch.tid)}, lacks_core)) return;
  std::atomic<uint32_t>& owed = sampler_.tables.clocks[slot].wall_owed;
  const uint32_t earlier = owed.fetch_add(round_.count);
  if (earlier * sampler_.wall_ns > kLongestWaitForStackNs) return send_owed_wall(sampler_, watch.tid, owed);
  if (earlier != 0) return;
  watch.asked_cpu_ns = watch.cpu_ns;
  const CpuClocks::Asked asked = sampler_.clocks->ask_for_wall_sample(watch.tid);
  if (asked == CpuClocks::Asked::yes || read_clock(cpu_clock_of(watch.tid)) == 0) return;
  if (asked == CpuClocks::Asked::no_signal) ++counts_.without_timer;
  send_owed_wall(sampler_, watch.tid, owed);
}

Address WallRounds::vm_thread_of(const ThreadClock& clock, int tid) const {
  const hotspot::ThreadLayout* layout = sampler_.threads;
  if (layout == nullptr) return 0;
  const unwind::ProcessMemory memory = sampler_.memory();
  // The finder also knows a native thread that has attached itself since it started.
  for (const Address guess : {java_ ? java_->finder.find(tid) : 0, clock.vm_thread.load()}) {
    const hotspot::ThreadView thread(memory, sampler_.vm, *layout, guess);
    if (guess != 0 && thread.tid() == tid) return guess;
  }
  return 0;
}

uint32_t WallRounds::status_of(Address java_thread) const {
  if (!java_ || java_thread == 0) return 0;
  return hotspot::thread_status(sampler_.memory(), sampler_.vm, *sampler_.threads, java_->status, java_thread);
}

bool WallRounds::send_round(bool is_running, std::span<const uint32_t> tids, bool lacks_core) {
  round_.is_running = is_running;
  round_.lacks_core = lacks_core;
  const Outbox::Part list = Outbox::bytes(tids.data(), tids.size_bytes());
  if (sampler_.outbox.send(MessageType::round, {Outbox::head(round_), list}) == Outbox::Outcome::sent) return true;
  sampler_.dropped += tids.size() * round_.count;
  return false;
}

void WallRounds::send_still() {
  if (!still_.empty()) send_round(false, still_);
  still_.clear();
}

}  // namespace hotseam::agent
