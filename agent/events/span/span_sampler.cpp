#include "agent/events/span/span_sampler.hpp"

#include <unistd.h>

#include "agent/events/span/wakers.hpp"
#include "agent/inspect/blame.hpp"
#include "base/units.hpp"

namespace hotseam::agent {
namespace {

using hotspot::WaiterPlace;

class SpanSampler final : public RoundTask {
 public:
  SpanSampler(const SourceContext& context, const InspectorLayout& layout, SpanTable& table)
      : sampler_(context.sampler),
        table_(table),
        inspector_(sampler_, layout),
        samples_cpu_(context.options.sampling.events.has(Event::cpu)) {}

  void make_round(const Round& round) override {
    constexpr size_t kMostLooks = 16;
    open_.clear();
    for (uint32_t slot = table_.last_slot(); slot != 0; --slot) {
      if (table_.at(slot).visible_depth() != 0) open_.push_back(&table_.at(slot));
    }
    EvenPick pick(open_.size(), kMostLooks);
    for (ThreadSpans* spans : open_) {
      if (pick.takes_next()) sample(*spans, round, pick.stride);
    }
    blame_.end_round();
    settle_runnable();
    Wakers::instance().forget(monotonic_ns() - kSecond);
  }

  void flush() override { blame_.flush(); }

 private:
  struct Moment {
    uint64_t time_ns;
    uint64_t amount_ns;
  };
  struct Runnable {
    ThreadLook look;
    Moment moment;
  };

  // A collection may be moving the thread's object, and then only a platform thread can be found.
  WaiterPlace place_of(const ThreadSpans& spans, uint64_t key) {
    if (key % 2 != 0) return inspector_.reader().locate({key / 2, 0, spans.reference});
    const unwind::Address java_thread = spans.java_thread;
    if (span_key(hotspot::tid_of(sampler_.memory(), sampler_.vm, java_thread), 0) != key) return {};
    const WaiterPlace place = inspector_.reader().locate_on(java_thread);
    if (place.virtual_id != 0) return {};
    return place.state != WaiterPlace::State::gone && place.state != WaiterPlace::State::unknown
               ? place
               : WaiterPlace{.state = WaiterPlace::State::other, .java_thread = java_thread};
  }

  void sample(ThreadSpans& spans, const Round& round, uint64_t stride) {
    const uint64_t key = spans.key;
    const uint64_t begin_ns = spans.open[0].begin_ns;
    if (key == 0 || (key % 2 != 0 && spans.reference == 0)) return;
    const WaiterPlace place = place_of(spans, key);
    if (place.state == WaiterPlace::State::gone) return table_.release(key);

    const uint64_t now_ns = monotonic_ns();
    const uint64_t late_ns = round.late_for(begin_ns, now_ns);
    const Moment moment{now_ns, (round.planned_ns + late_ns) * stride};
    if (place.state == WaiterPlace::State::unknown) {
      if (key % 2 != 0) send(unfound_virtual_thread(key), "not running", moment);
      return;
    }
    ThreadLook look = inspector_.look_at(place);
    if (look.activity == ThreadLook::Activity::blocked) return sample_blocked(place, look, moment);

    // It cannot have run for longer than the whole process has, as when a quota has stopped them all.
    const uint64_t stalled_ns = (late_ns - std::min(late_ns, round.process_cpu_ns)) * stride;
    if (look.activity == ThreadLook::Activity::on_core && stalled_ns == 0 && samples_cpu_) return;
    look.stack = identify_waiter(sampler_, place);
    look.stack.end = WalkEnd::whole;
    send(look.stack, kNoCoreState, {now_ns, stalled_ns});
    const Moment rest{now_ns, moment.amount_ns - stalled_ns};
    if (look.activity == ThreadLook::Activity::runnable)
      return runnable_.push_back({with_java_frames(place, look), rest});
    if (!samples_cpu_) send(look.stack, kRunningState, rest);
  }

  WaiterStack unfound_virtual_thread(uint64_t key) {
    SpanSnapshot snapshot;
    table_.take_snapshot(key, snapshot);
    return {.end = WalkEnd::whole, .virtual_thread = key / 2, .spans = std::string(snapshot.view())};
  }

  // It has none that could be walked unless it is on its way out of a wait or a native call.
  ThreadLook with_java_frames(const WaiterPlace& place, ThreadLook look) {
    WaiterStack stack = walk_waiter(sampler_, place);
    if (stack.is_usable() && read_clock(cpu_clock_of(look.tid)) == look.cpu_ns) look.stack = std::move(stack);
    return look;
  }

  void sample_blocked(const WaiterPlace& place, const ThreadLook& look, const Moment& moment) {
    const std::string_view state = look.stack.label;
    const bool may_await = state == kMonitorState || state == kParkedState;
    const AwaitedLock lock = may_await ? inspector_.lock_awaited_by(place) : AwaitedLock{};
    if (look.stack.spans.empty()) return;
    if (!lock) return send(look.stack, state, moment);
    std::string lock_class = inspector_.class_of(lock);
    send(look.stack, state, moment, {{kClassKey, lock_class}});
    const bool has_holder = lock.monitor != 0 || inspector_.owner_of(lock).kind != hotspot::LockOwner::Kind::unknown;
    if (has_holder) return blame_.charge(place, lock, {moment.time_ns, moment.amount_ns, look.stack.spans});
    if (place.java_thread == 0) return;
    Wakers::instance().expect(place.java_thread, look, std::move(lock_class), moment.time_ns, moment.amount_ns);
  }

  // This thread may have taken their core, so it steps aside and sees whether they get on.
  void settle_runnable() {
    constexpr uint64_t kPromptNs = 300 * kMicrosecond;
    if (runnable_.empty()) return;
    const uint64_t before_ns = monotonic_ns();
    usleep(50);
    const uint64_t aside_ns = monotonic_ns() - before_ns;
    for (const auto& [look, moment] : runnable_) {
      const uint64_t used_ns = std::min(read_clock(cpu_clock_of(look.tid)) - look.cpu_ns, aside_ns);
      // If this thread had to wait for a core too, the other may have run for only a part of that time.
      const double running =
          used_ns != 0 && aside_ns < kPromptNs ? 1 : static_cast<double>(used_ns) / static_cast<double>(aside_ns);
      const auto running_ns = static_cast<uint64_t>(running * static_cast<double>(moment.amount_ns));
      send(look.stack, kNoCoreState, {moment.time_ns, moment.amount_ns - running_ns});
      if (!samples_cpu_) send(look.stack, kRunningState, {moment.time_ns, running_ns});
    }
    runnable_.clear();
  }

  void send(WaiterStack stack, std::string_view state, const Moment& moment, std::vector<SampleLabel> labels = {}) {
    if (moment.amount_ns == 0 || stack.spans.empty()) return;
    stack.label = state;
    if (!send_wait(sampler_, Event::spans, stack, moment.time_ns, {moment.amount_ns}, std::move(labels)))
      ++sampler_.dropped;
  }

  Sampler& sampler_;
  SpanTable& table_;
  Inspector inspector_;
  Blame blame_{inspector_, Event::span_holders};
  const bool samples_cpu_;
  std::vector<ThreadSpans*> open_;
  std::vector<Runnable> runnable_;
};

}  // namespace

Result<std::shared_ptr<Rounds>> start_sampling_spans(const SourceContext& context, SpanTable& table) {
  const Result<InspectorLayout> layout = read_inspector_layout(context.sampler, context.structs);
  if (!layout) return layout.error();
  Wakers::instance().forget(UINT64_MAX);
  return Rounds::start("hotseam spans", context.sampler, {2 * kMillisecond, 0.003, 0.007},
                       std::make_unique<SpanSampler>(context, *layout, table));
}

}  // namespace hotseam::agent
