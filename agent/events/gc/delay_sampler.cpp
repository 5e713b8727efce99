#include "agent/events/gc/delay_sampler.hpp"

#include <linux/futex.h>
#include <sys/prctl.h>

#include "agent/hooks/thread_hooks.hpp"
#include "agent/inspect/inspector.hpp"
#include "agent/inspect/running_stacks.hpp"
#include "agent/signal/gate.hpp"
#include "hotspot/threads/vm_operations.hpp"

namespace hotseam::agent {

class DelaySampler::Delay {
 public:
  Delay(const SourceContext& context, const InspectorLayout& layout, unwind::Address reached_place)
      : sampler_(context.sampler),
        inspector_(sampler_, layout),
        running_(sampler_),
        libjvm_(reinterpret_cast<const void*>(context.vm->functions->GetEnv)),
        reached_place_(reached_place),
        interval_ns_(context.options.sampling.events.interval(Event::safepoint)) {}

  // It takes some milliseconds, so the sampler's own thread does it.
  void read_names() { operations_.emplace(libjvm_); }

  // Returns once all threads have stopped.
  void follow(uint64_t begin_ns, uint32_t mark, const std::atomic<bool>& is_stopped) {
    // From a random point, so that a delay shorter than the interval has its chance of a sample.
    uint64_t due_ns = begin_ns + mix(0, begin_ns) % interval_ns_;
    uint64_t period_ns = interval_ns_;
    last_looks_.clear();
    for (bool is_over = false; !is_over;) {
      const timespec due = timespec_of(due_ns);
      while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, nullptr) == EINTR) continue;
      const Gate gate(sampler_);
      if (is_stopped || !gate.is_open()) return;
      is_over = std::atomic_ref(*reinterpret_cast<uint32_t*>(reached_place_)) != mark;
      running_.collect(is_over);
      const uint64_t now_ns = std::max(monotonic_ns(), due_ns);
      const uint64_t amount_ns = now_ns - due_ns + period_ns;
      if (!is_over) sample(now_ns, amount_ns, now_ns - due_ns, mark);
      // A JVM that is stuck must not fill the disk.
      period_ns = std::clamp((now_ns - begin_ns) / 100, interval_ns_, std::max(interval_ns_, kSecond / 10));
      due_ns = now_ns + period_ns;
    }
  }

 private:
  struct Look {
    uint64_t time_ns = 0;
    uint64_t cpu_ns = 0;
  };

  // A thread cannot stop without running first. This one may have taken its core, so one look tells only if cores are
  // so short that this one came late too.
  bool lacks_core(int tid, uint64_t now_ns, uint64_t own_delay_ns) {
    const uint64_t cpu_ns = read_clock(cpu_clock_of(tid));
    const Look last = std::exchange(last_looks_[tid], {now_ns, cpu_ns});
    if (last.time_ns != 0) return cpu_ns - last.cpu_ns < (now_ns - last.time_ns) / 2;
    return own_delay_ns > kMillisecond && read_clock(cpu_clock_of(tid)) == cpu_ns;
  }

  void sample(uint64_t now_ns, uint64_t amount_ns, uint64_t own_delay_ns, uint32_t mark) {
    inspector_.forget_threads();
    std::vector<unwind::Address> late;
    std::ranges::copy_if(inspector_.java_threads(), std::back_inserter(late),
                         [&](unwind::Address thread) { return inspector_.owners().is_unsafe(thread); });
    // Up to JDK 11, a thread that has come to the safepoint looks unsafe while it waits for the JVM's lock on it.
    std::erase_if(late, [&](unwind::Address thread) {
      const KernelState state = read_kernel_state(hotspot::tid_of(sampler_.memory(), sampler_.vm, thread));
      return late.size() > 1 && state.kind != KernelState::Kind::running && state_label(state, 0) == kNativeWaitState;
    });
    const std::string operation = operations_->current(inspector_.reader().memory());
    for (const unwind::Address thread : late) {
      const WaiterStack named = identify_waiter(sampler_, inspector_.reader().locate_on(thread));
      send_vm_name(sampler_, static_cast<int>(named.tid), thread);
      const MeasuredMessage share{amount_ns / late.size()};
      const std::string_view state =
          lacks_core(static_cast<int>(named.tid), now_ns, own_delay_ns) ? kNoCoreState : kRunningState;
      running_.ask(named, reached_place_, mark, [this, operation, now_ns, share, state](WaiterStack stack) {
        stack.label = operation;
        if (!send_wait(sampler_, Event::safepoint, stack, now_ns, share, {{kStateKey, state}})) ++sampler_.dropped;
      });
    }
  }

  Sampler& sampler_;
  Inspector inspector_;
  RunningStacks running_;
  const void* libjvm_;
  const unwind::Address reached_place_;
  const uint64_t interval_ns_;
  std::optional<hotspot::VmOperations> operations_;
  std::map<int, Look> last_looks_;  // by tid, in this delay
};

void SafepointSignal::on_begin(uint64_t now_ns, uint64_t reached_mark) {
  if (!is_wanted_) return;
  begin_ns_ = now_ns;
  reached_mark_ = static_cast<uint32_t>(reached_mark);
  wake();
}

void SafepointSignal::wake() {
  ++count_;
  unwind::system_call(SYS_futex, &count_, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

Result<std::shared_ptr<DelaySampler>> DelaySampler::start(const SourceContext& context, SafepointSignal& signal,
                                                          unwind::Address reached_place) {
  const Result<InspectorLayout> layout = read_inspector_layout(context.sampler, context.structs);
  if (!layout) return layout.error();
  std::shared_ptr<DelaySampler> sampler(new DelaySampler(signal));
  const auto delay = std::make_shared<Delay>(context, *layout, reached_place);
  signal.is_wanted_ = true;
  const Status started = start_sampled_thread("hotseam delays", [=] { sampler->run(*delay); });
  if (!started) return started.error();
  return sampler;
}

void DelaySampler::run(Delay& delay) {
  prctl(PR_SET_TIMERSLACK, 1);
  uint32_t seen = signal_.count_;
  delay.read_names();
  while (!is_stopped_) {
    unwind::system_call(SYS_futex, &signal_.count_, FUTEX_WAIT_PRIVATE, seen, 0);
    const uint32_t count = signal_.count_;
    if (std::exchange(seen, count) != count && !is_stopped_) {
      delay.follow(signal_.begin_ns_, signal_.reached_mark_, is_stopped_);
    }
  }
}

void DelaySampler::stop() {
  is_stopped_ = true;
  signal_.is_wanted_ = false;
  signal_.wake();
}

}  // namespace hotseam::agent
