// Runs the rounds of wall-clock sampling, on a thread of its own.
#include <unistd.h>

#include <condition_variable>
#include <random>

#include "agent/events/event_source.hpp"
#include "agent/events/wall/due_intervals.hpp"
#include "agent/events/wall/wall_rounds.hpp"
#include "agent/hooks/thread_hooks.hpp"
#include "agent/signal/gate.hpp"
#include "agent/support/run_catching.hpp"
#include "base/units.hpp"

namespace hotseam::agent {
namespace {

constexpr uint64_t kShortestIntervalNs = 100'000;
// The rounds get a tenth of a processor. Unused time is saved for a burst, such as the first round over many threads.
constexpr int64_t kTimeShare = 10;
constexpr int64_t kMostSavedNs = 300 * kMillisecond;

// Its thread shares ownership, in case the thread is stuck when the run ends.
class Ticker {
 public:
  explicit Ticker(Sampler& sampler) : sampler_(sampler), interval_ns_(sampler.wall_ns), rounds_(sampler) {}

  void run() {
    run_catching([&] {
      tick_until_stopped();
      await_owed_stacks();
    });
    const std::lock_guard lock(mutex_);
    is_done_ = true;
    changed_.notify_all();
  }

  void stop() {
    std::unique_lock lock(mutex_);
    is_stopped_ = true;
    changed_.notify_all();
    changed_.wait_for(lock, std::chrono::seconds(2), [&] { return is_done_; });
    is_given_up_ = true;
  }

  void set_java_threads(const JavaThreads& java) {
    const std::lock_guard lock(mutex_);
    new_java_threads_.emplace(java);
  }

  const WallRounds::Counts& counts() const { return rounds_.counts(); }
  uint64_t rounds_left_out() const { return rounds_left_out_; }

 private:
  void tick_until_stopped() {
    uint64_t accounted_ns = monotonic_ns();
    uint64_t cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
    int64_t saved_ns = kMostSavedNs;
    // At fixed times, a thread whose work repeats in step with the interval would always be seen at the same point.
    std::minstd_rand random(accounted_ns);
    std::uniform_int_distribution<uint64_t> delay_ns(0, interval_ns_ - 1);
    for (bool is_last = false; !is_last;) {
      const uint64_t left_out = saved_ns < 0 ? -saved_ns * kTimeShare / interval_ns_ : 0;
      rounds_left_out_ += left_out;
      const uint64_t delay = delay_ns(random);
      is_last = sleep_until(accounted_ns + left_out * interval_ns_ + delay);
      const uint32_t count = due_intervals(monotonic_ns(), accounted_ns, delay, interval_ns_);
      accounted_ns += count * interval_ns_;
      if (const Gate gate(sampler_); count != 0 && gate.is_open() && !is_given_up_)
        rounds_.make_round(count, accounted_ns);
      const uint64_t before_ns = std::exchange(cpu_ns, read_clock(CLOCK_THREAD_CPUTIME_ID));
      saved_ns += static_cast<int64_t>(count * interval_ns_ / kTimeShare - (cpu_ns - before_ns));
      saved_ns = std::min(saved_ns, kMostSavedNs);
    }
  }

  // The threads that ran in the last round get their signals only after it.
  void await_owed_stacks() {
    constexpr uint64_t kLongestWaitNs = 250 * kMillisecond;
    for (const uint64_t end_ns = monotonic_ns() + kLongestWaitNs; monotonic_ns() < end_ns; usleep(1000)) {
      if (const Gate gate(sampler_); !gate.is_open() || is_given_up_ || rounds_.collect_owed_stacks()) return;
    }
  }

  // True if the run is ending.
  bool sleep_until(uint64_t time_ns) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, std::chrono::steady_clock::time_point(std::chrono::nanoseconds(time_ns)),
                        [&] { return is_stopped_; });
    if (new_java_threads_) rounds_.set_java_threads(*new_java_threads_);
    new_java_threads_.reset();
    return is_stopped_;
  }

  Sampler& sampler_;
  const uint64_t interval_ns_;
  WallRounds rounds_;
  std::atomic<uint64_t> rounds_left_out_{0};
  std::atomic<bool> is_given_up_{false};

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<JavaThreads> new_java_threads_;
  bool is_stopped_ = false;
  bool is_done_ = false;
};

class WallSource final : public EventSource {
 public:
  void start(const SourceContext& context) override {
    sampler_ = &context.sampler;
    degradations_ = &context.degradations;
    sampler_->wall_ns = std::max(context.options.sampling.events.interval(Event::wall), kShortestIntervalNs);
    auto ticker = std::make_shared<Ticker>(*sampler_);
    const Status started = start_sampled_thread("hotseam wall", [ticker] { ticker->run(); });
    if (started) {
      ticker_ = std::move(ticker);
      return;
    }
    degradations_->report({"no-wall", {started.error().message}});
  }

  void on_vm_ready(JNIEnv* jni) override {
    if (ticker_) ticker_->set_java_threads({VmThreadFinder(*sampler_), hotspot::read_status_layout(jni)});
  }

  void poll() override {
    if (!ticker_) return;
    degradations_->report_if_any("wall-rounds-merged", ticker_->rounds_left_out());
    degradations_->report_if_any("no-blocked-frames", ticker_->counts().unseen);
    degradations_->report_if_any("wall-without-timer", ticker_->counts().without_timer);
  }

  void stop() override {
    if (ticker_) ticker_->stop();
  }

 private:
  Sampler* sampler_ = nullptr;
  Degradations* degradations_ = nullptr;
  std::shared_ptr<Ticker> ticker_;
};

}  // namespace

std::unique_ptr<EventSource> make_wall_source() {
  return std::make_unique<WallSource>();
}

}  // namespace hotseam::agent
