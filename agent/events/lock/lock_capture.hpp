// What the hooks on monitors and on parking share.
#pragma once

#include "agent/events/lock/blockers.hpp"
#include "agent/events/lock/class_edits.hpp"
#include "agent/events/lock/wait_table.hpp"
#include "agent/events/object_sample.hpp"
#include "hotspot/heap/jdk_classes.hpp"
#include "hotspot/threads/blocked_timer.hpp"

namespace hotseam::agent {

struct ThreadFields {
  jfieldID id = nullptr;
  jfieldID java_thread = nullptr;
  jfieldID park_blocker = nullptr;
  jclass virtual_class = nullptr;  // null unless threads can unmount
};

struct ParkHooks {
  jclass helper;
  std::optional<hotspot::JdkClasses> classes;
  jclass unsafe;
  unwind::Address unsafe_class;  // the JVM's own record
  void (*original_park)(JNIEnv*, jobject unsafe, jboolean is_absolute, jlong time);
  std::atomic<bool> is_park_hooked;
};

// There is one, and it is never freed: a thread may be parked in a hook for ever.
struct LockCapture {
  Sampler& sampler;
  jvmtiEnv* jvmti;
  unwind::AddressRange libjvm;
  ThreadFields fields{};
  Blockers blockers{};
  ClassEdits class_edits{};
  ParkHooks parking{};
  std::mutex switch_mutex{};                             // held across JVMTI, to turn the events on or off
  bool monitors_contention = false;                      // the agent has turned that on, and not the application
  std::optional<hotspot::BlockedTimer> blocked_timer{};  // set once, before a run's hooks are on
  WaitTable waits{};

  std::atomic<bool> is_on{false};
  std::atomic<uint64_t> interval_ns{0};
  std::atomic<uint64_t> dropped{0};
  // The references of waits that were removed by a thread that cannot call the JVM.
  std::atomic<bool> has_unused_references{false};
  std::mutex unused_mutex{};
  std::vector<unwind::Address> unused_references{};
  alignas(64) std::atomic<uint64_t> short_waits_ns{0};

  bool is_virtual(JNIEnv* jni, jthread thread) const;
  // When the thread of a watched wait was notified, or 0. A virtual thread that unmounts has no such record.
  uint64_t notified_at(const OpenWait& wait, unwind::Address java_thread) const;

  // `lock` is needed if it cannot be read from the thread: a virtual thread's monitor, or the lock of a found park.
  void begin_wait(JNIEnv* jni, jthread thread, WaitKind kind, jobject lock = nullptr, bool replaces = true);
  // `caller` is the frame that called the hook. The first `own_sites` frames from there are the agent's, and are
  // hidden.
  void end_wait(JNIEnv* jni, jthread thread, WaitKind kind, jobject lock, const unwind::Frame& caller,
                uint64_t own_sites = 0);

  // `retire` and `forget_waits` do not call the JVM, so any thread may use them.
  void retire(const OpenWait& removed);
  void forget_waits();
  void delete_unused_references(JNIEnv* jni);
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
