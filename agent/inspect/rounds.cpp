#include "agent/inspect/rounds.hpp"

#include <sys/prctl.h>

#include <random>

#include "agent/hooks/thread_hooks.hpp"
#include "agent/signal/gate.hpp"
#include "base/units.hpp"

namespace hotseam::agent {
namespace {

// Reading the clocks of the process and of this thread costs as much as a round, so it is done only now and then.
class Costs {
 public:
  uint64_t process_cpu_since_reading() const { return read_clock(CLOCK_PROCESS_CPUTIME_ID) - process_ns_; }

  void after_round(uint64_t now_ns) {
    constexpr uint64_t kPeriodNs = 20 * kMillisecond;
    // Averages, since a period that followed from what the last round saw would favour some moments.
    constexpr double kKept = 0.9;
    ++rounds_;
    if (now_ns - time_ns_ < kPeriodNs) return;
    const auto add = [](double& sum, uint64_t& last, uint64_t now) {
      sum = sum * kKept + static_cast<double>(now - std::exchange(last, now));
    };
    add(time_sum_, time_ns_, now_ns);
    add(own_sum_, own_ns_, read_clock(CLOCK_THREAD_CPUTIME_ID));
    add(process_sum_, process_ns_, read_clock(CLOCK_PROCESS_CPUTIME_ID));
    rounds_sum_ = rounds_sum_ * kKept + std::exchange(rounds_, 0);
  }

  uint64_t period_ns(const Rounds::Budget& budget) const {
    if (rounds_sum_ == 0) return budget.shortest_period_ns;
    const double share = std::max(budget.share_of_core, budget.share_of_process * process_sum_ / time_sum_);
    return std::clamp(static_cast<uint64_t>(own_sum_ / rounds_sum_ / share), budget.shortest_period_ns, kSecond);
  }

 private:
  uint64_t time_ns_ = monotonic_ns();
  uint64_t own_ns_ = read_clock(CLOCK_THREAD_CPUTIME_ID);
  uint64_t process_ns_ = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  uint32_t rounds_ = 0;
  double time_sum_ = 0, own_sum_ = 0, process_sum_ = 0, rounds_sum_ = 0;
};

}  // namespace

Result<std::shared_ptr<Rounds>> Rounds::start(const char* name, Sampler& sampler, Budget budget,
                                              std::unique_ptr<RoundTask> task) {
  std::shared_ptr<Rounds> rounds(new Rounds(sampler, std::move(task)));
  const Status started = start_sampled_thread(name, [=] { rounds->run(budget); });
  if (!started) return started.error();
  return rounds;
}

void Rounds::run(Budget budget) {
  // With timer slack, the kernel would wake this thread together with others, just as their waits begin and end.
  prctl(PR_SET_TIMERSLACK, 1);
  uint64_t last_ns = monotonic_ns();
  // At fixed times, a thread whose work repeats in step would always be seen at the same point.
  std::minstd_rand random(last_ns);
  Costs costs;
  for (std::unique_lock lock(mutex_);;) {
    const uint64_t period_ns = costs.period_ns(budget);
    const uint64_t due_ns = last_ns + period_ns / 2 + random() % period_ns;
    stopped_.wait_until(lock, std::chrono::steady_clock::time_point(std::chrono::nanoseconds(due_ns)),
                        [&] { return is_stopped_.load(); });
    const Gate gate(sampler_);
    if (is_stopped_ || !gate.is_open()) return;
    const uint64_t now_ns = std::max(monotonic_ns(), due_ns);
    const uint64_t late_ns = now_ns - due_ns;
    task_->make_round(
        {due_ns - last_ns, late_ns, late_ns > kMillisecond ? costs.process_cpu_since_reading() : late_ns});
    costs.after_round(last_ns = now_ns);
  }
}

void Rounds::flush() {
  const std::lock_guard lock(mutex_);
  const Gate gate(sampler_);
  if (gate.is_open()) task_->flush();
}

void Rounds::stop() {
  is_stopped_ = true;
  stopped_.notify_all();
}

}  // namespace hotseam::agent
