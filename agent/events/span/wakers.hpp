// A thread that waits for a pool, a queue or a future waits for no holder. Its time is charged to the thread that
// unparks it, which is the one that gave back the connection or finished the work.
#pragma once

#include <jni.h>

#include <map>
#include <mutex>

#include "agent/inspect/inspector.hpp"

namespace hotseam::agent {

class Wakers {
 public:
  // There is one, and it is never freed.
  static Wakers& instance();

  // For the thread that samples spans: a platform thread is parked, and `look.stack` has its spans.
  void expect(unwind::Address java_thread, const ThreadLook& look, std::string blocker_class, uint64_t time_ns,
              uint64_t amount_ns);
  // Forgets the waits that were last seen before that time.
  void forget(uint64_t time_ns);

  // For the hook on Unsafe.unpark. Most calls get no further than the first.
  bool expects_any() const { return count_.load(std::memory_order_relaxed) != 0; }
  bool may_expect(unwind::Address java_thread) const { return filter_[place_of(java_thread)] != 0; }
  // Just before that thread is unparked, on the thread that does it.
  void on_unpark(unwind::Address java_thread);

 private:
  struct Wait {
    int tid = 0;
    uint64_t cpu_ns = 0;  // if its clock has moved since, this wait is over
    uint64_t first_ns = 0;
    uint64_t last_ns = 0;
    uint64_t amount_ns = 0;
    std::string blocker_class;
    std::string spans;
  };
  struct Waking {
    uint64_t time_ns = 0;
    WaiterStack waker;
  };

  static size_t place_of(unwind::Address java_thread) { return mix(0, java_thread) % 1024; }

  std::mutex mutex_;
  std::map<unwind::Address, Wait> waits_;
  std::map<unwind::Address, Waking> wakings_;  // the last of each thread that was expected
  std::atomic<size_t> count_{0};
  std::array<std::atomic<uint16_t>, 1024> filter_{};
};

}  // namespace hotseam::agent
