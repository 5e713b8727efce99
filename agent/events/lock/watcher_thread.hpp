#pragma once

#include <condition_variable>
#include <mutex>

#include "agent/events/lock/wait_watcher.hpp"

namespace hotseam::agent {

// Runs a WaitWatcher's rounds at random intervals. Its thread shares ownership, since the thread may outlive the run.
class WatcherThread {
 public:
  WatcherThread(LockCapture& capture, const hotspot::WaiterLayout& layout, uint64_t start_ns)
      : sampler_(capture.sampler), watcher_(capture, layout, start_ns) {}

  void run();
  void send_unfinished(bool all, const WaitWatcher::MakeRoom& make_room);
  // No round follows.
  void stop();

 private:
  Sampler& sampler_;
  std::mutex mutex_;
  std::condition_variable stopped_;
  WaitWatcher watcher_;
  std::atomic<bool> is_stopped_{false};
};

}  // namespace hotseam::agent
