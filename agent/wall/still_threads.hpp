// The writer's side of threads that stand still: it keeps each one's stack, and adds up the intervals spent there.
#pragma once

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>

#include "agent/messages.hpp"

namespace hotseam::agent {

// Each `write` is called with a kept message, the intervals, and the time of the last of them.
class StillThreads {
 public:
  // The thread's batch must have been released.
  void keep(uint32_t tid, std::string_view message) { threads_[tid].message = message; }
  void forget(uint32_t tid) { threads_.erase(tid); }

  // A thread that has no stack here has just ended.
  void add(const StillMessage& still, uint64_t time_ns) {
    const auto found = threads_.find(still.tid);
    if (found == threads_.end()) return;
    found->second.count += still.count;
    found->second.time_ns = time_ns;
  }

  template <class Write>
  void release(uint32_t tid, Write write) {
    if (const auto found = threads_.find(tid); found != threads_.end()) found->second.release(write);
  }

  // The more threads, the longer the batches, so that the file grows by about 200 samples a second.
  template <class Write>
  void release_due(uint64_t now_ns, bool all, Write write) {
    constexpr uint64_t kBatchNsPerThread = 5'000'000;
    constexpr uint64_t kLongestBatchNs = 10'000'000'000;
    if (!all && now_ns - released_ns_ < std::min(threads_.size() * kBatchNsPerThread, kLongestBatchNs)) return;
    released_ns_ = now_ns;
    for (auto& [tid, thread] : threads_) thread.release(write);
  }

 private:
  struct Thread {
    std::string message;
    uint32_t count = 0;
    uint64_t time_ns = 0;

    template <class Write>
    void release(Write& write) {
      if (count != 0) write(message, std::exchange(count, 0), time_ns);
    }
  };

  std::unordered_map<uint32_t, Thread> threads_;
  uint64_t released_ns_ = 0;
};

}  // namespace hotseam::agent
