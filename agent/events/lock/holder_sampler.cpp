#include "agent/events/lock/holder_sampler.hpp"

#include "agent/events/lock/wait_observer.hpp"
#include "agent/inspect/blame.hpp"
#include "base/units.hpp"

namespace hotseam::agent {
namespace {

class HolderSampler final : public RoundTask {
 public:
  HolderSampler(LockCapture& capture, const InspectorLayout& layout)
      : waits_(capture.waits), inspector_(capture.sampler, layout) {}

  void make_round(const Round& round) override {
    constexpr size_t kMostOfAKind = 32;
    observer_.begin_round();
    for (const bool timed : {true, false}) {
      // The last round's count will do, and spares a pass over the table.
      EvenPick pick(std::exchange(counts_[timed ? 1 : 0], 0), kMostOfAKind);
      std::vector<OpenWait> picked;
      waits_.for_each(timed, [&](const OpenWait& wait) {
        ++counts_[timed ? 1 : 0];
        if (pick.takes_next()) picked.push_back(wait);
      });
      for (const OpenWait& wait : picked) sample(wait, round, pick.stride);
    }
    blame_.end_round();
  }

  void flush() override { blame_.flush(); }

 private:
  void sample(const OpenWait& wait, const Round& round, uint64_t stride) {
    const WaitObserver::Observation look = observer_.look_at(wait);
    if (look.activity != WaitObserver::Activity::waits_for_lock || look.lock == 0) return;
    const unwind::Address monitor = is_for_monitor(wait.kind) ? inspector_.reader().monitor_record_of(look.place) : 0;
    const uint64_t now_ns = monotonic_ns();
    const uint64_t amount_ns = round.planned_ns + round.late_for(wait.since_ns, now_ns);
    Sampler& sampler = inspector_.sampler();
    blame_.charge(
        look.place, {look.lock, monitor},
        {now_ns, amount_ns * stride, sampler.spans != nullptr ? identify_waiter(sampler, look.place).spans : ""});
  }

  WaitTable& waits_;
  Inspector inspector_;
  WaitObserver observer_{inspector_.reader()};
  Blame blame_{inspector_, Event::holders};
  std::array<size_t, 2> counts_{};
};

}  // namespace

Result<std::shared_ptr<Rounds>> start_sampling_holders(LockCapture& capture, const hotspot::VmStructs& structs) {
  const Result<InspectorLayout> layout = read_inspector_layout(capture.sampler, structs);
  if (!layout) return layout.error();
  return Rounds::start("hotseam holders", capture.sampler, {5 * kMillisecond, 0.005, 0.005},
                       std::make_unique<HolderSampler>(capture, *layout));
}

}  // namespace hotseam::agent
