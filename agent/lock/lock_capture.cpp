#include "agent/lock/lock_capture.hpp"

#include "agent/contained.hpp"
#include "agent/gate.hpp"

namespace hotseam::agent {
namespace {

// 0 for a thread that is attaching, and has no id yet.
uint64_t key_of(JNIEnv* jni, jthread thread, jfieldID thread_id, WaitKind kind) {
  const uint64_t id = thread != nullptr ? jni->GetLongField(thread, thread_id) : 0;
  return id != 0 ? id * 2 + static_cast<uint64_t>(kind) : 0;
}

}  // namespace

void LockCapture::begin_wait(JNIEnv* jni, jthread thread, WaitKind kind) {
  const uint64_t key = key_of(jni, thread, thread_id, kind);
  if (key == 0 || !waits.open(key, monotonic_ns())) ++untimed;
}

void LockCapture::end_wait(JNIEnv* jni, jthread thread, WaitKind kind, jobject lock, const unwind::Frame& caller,
                           uint64_t own_sites) {
  const uint64_t key = key_of(jni, thread, thread_id, kind);
  const uint64_t since_ns = key != 0 ? waits.close(key) : 0;
  if (since_ns < run_start_ns) return;
  const uint64_t amount = nanoseconds_stood_for(monotonic_ns() - since_ns, interval_ns, short_waits_ns);
  if (amount == 0) return;
  contained([&] {
    jclass type = jni->GetObjectClass(lock);
    const std::string label = label_of_class(jvmti, type);
    jni->DeleteLocalRef(type);
    const Gate gate(sampler);
    if (!gate.is_open() || !is_on) return;
    if (!send_object_sample(sampler, libjvm, caller, {Event::lock, {amount, 0, own_sites}, label})) ++dropped;
  });
}

}  // namespace hotseam::agent
