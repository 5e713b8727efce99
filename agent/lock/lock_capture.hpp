// What the hooks on monitors and on parking share.
#pragma once

#include "agent/lock/open_waits.hpp"
#include "agent/object_sample.hpp"

namespace hotseam::agent {

// A thread can wait for a monitor on its way into a park.
enum class WaitKind : uint8_t { monitor, park };

// There is one, and it is never freed: a thread may be parked in a hook for ever.
struct LockCapture {
  Sampler& sampler;
  jvmtiEnv* jvmti;
  unwind::AddressRange libjvm;
  OpenWaits waits;
  jclass thread_class = nullptr;
  jfieldID thread_id = nullptr;

  std::atomic<bool> is_on{false};
  std::atomic<uint64_t> run_start_ns{0};
  std::atomic<uint64_t> interval_ns{0};
  std::atomic<uint64_t> dropped{0};
  std::atomic<uint64_t> untimed{0};
  std::atomic<uint64_t> notified{0};
  alignas(64) std::atomic<uint64_t> short_waits_ns{0};

  void begin_wait(JNIEnv* jni, jthread thread, WaitKind kind);
  // `caller` called the hook, and `own_sites` from there are the agent's.
  void end_wait(JNIEnv* jni, jthread thread, WaitKind kind, jobject lock, const unwind::Frame& caller,
                uint64_t own_sites = 0);
};

// Set before any hook is placed.
inline LockCapture* g_lock_capture;

// What a wait's sample stands for, or 0 if it gets none. A wait as long as the interval stands for itself. Shorter ones
// add up, and the one that completes an interval stands for that.
inline uint64_t nanoseconds_stood_for(uint64_t wait_ns, uint64_t interval_ns, std::atomic<uint64_t>& short_waits_ns) {
  if (wait_ns >= interval_ns) return wait_ns;
  const uint64_t before = short_waits_ns.fetch_add(wait_ns, std::memory_order_relaxed);
  return before % interval_ns + wait_ns >= interval_ns ? interval_ns : 0;
}

}  // namespace hotseam::agent
