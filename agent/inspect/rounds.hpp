// Runs a task again and again on a thread of its own: at random times, and no more often than a budget allows.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <memory>
#include <mutex>

#include "agent/signal/sampler.hpp"
#include "base/result.hpp"

namespace hotseam::agent {

struct Round {
  uint64_t planned_ns;      // since the last round; it was drawn before anything was seen
  uint64_t late_ns;         // how much longer it took, as when the whole process had no core
  uint64_t process_cpu_ns;  // at most so much CPU time was used meanwhile

  // If this thread was held up, what has only just begun does not stand for all that time.
  uint64_t late_for(uint64_t begin_ns, uint64_t now_ns) const {
    return std::min(late_ns, now_ns - std::min(now_ns, begin_ns));
  }
};

// Both functions are called inside an open Gate, and never at once. The task may outlive its run.
class RoundTask {
 public:
  virtual ~RoundTask() = default;

  virtual void make_round(const Round& round) = 0;
  // Sends what it holds back.
  virtual void flush() = 0;
};

class Rounds {
 public:
  // The rounds may take the larger of the two shares.
  struct Budget {
    uint64_t shortest_period_ns;
    double share_of_core;
    double share_of_process;
  };

  static Result<std::shared_ptr<Rounds>> start(const char* name, Sampler& sampler, Budget budget,
                                               std::unique_ptr<RoundTask> task);
  void flush();
  // No round follows. It takes no lock, which the thread would hold for ever if it were the one that crashed.
  void stop();

 private:
  Rounds(Sampler& sampler, std::unique_ptr<RoundTask> task) : sampler_(sampler), task_(std::move(task)) {}
  void run(Budget budget);

  Sampler& sampler_;
  const std::unique_ptr<RoundTask> task_;
  std::mutex mutex_;
  std::condition_variable stopped_;
  std::atomic<bool> is_stopped_{false};
};

// Picks about `most` of `count` things, each with the same chance. Each that it picks stands for `stride` of them.
class EvenPick {
 public:
  EvenPick(size_t count, size_t most) : stride(count / most + 1), skipped_(mix(0, monotonic_ns()) % stride) {}

  bool takes_next() { return ++skipped_ % stride == 0; }

  const uint64_t stride;

 private:
  uint64_t skipped_;
};

}  // namespace hotseam::agent
