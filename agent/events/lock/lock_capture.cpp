#include "agent/events/lock/lock_capture.hpp"

#include "agent/signal/gate.hpp"
#include "agent/signal/stack_sender.hpp"
#include "agent/support/run_catching.hpp"

namespace hotseam::agent {
namespace {

std::string label_of_lock(jvmtiEnv* jvmti, JNIEnv* jni, jobject lock) {
  jclass type = jni->GetObjectClass(lock);
  std::string label = label_of_class(jvmti, type);
  jni->DeleteLocalRef(type);
  return label;
}

void delete_reference(JNIEnv* jni, unwind::Address reference) {
  if (reference != 0) jni->DeleteWeakGlobalRef(reinterpret_cast<jweak>(reference));
}

}  // namespace

bool LockCapture::is_virtual(JNIEnv* jni, jthread thread) const {
  return fields.virtual_class != nullptr && jni->IsInstanceOf(thread, fields.virtual_class) == JNI_TRUE;
}

uint64_t LockCapture::notified_at(const OpenWait& wait, unwind::Address java_thread) const {
  if (wait.kind != WaitKind::notify || !blocked_timer) return 0;
  const uint64_t time_ns = blocked_timer->running_since(sampler.memory(), java_thread);
  return time_ns != 0 ? std::clamp(time_ns, wait.since_ns, monotonic_ns()) : 0;
}

void LockCapture::begin_wait(JNIEnv* jni, jthread thread, WaitKind kind, jobject lock, bool replaces) {
  // A thread that is attaching has no id yet.
  const uint64_t id = thread != nullptr ? jni->GetLongField(thread, fields.id) : 0;
  if (id == 0) return;
  run_catching([&] {
    OpenWait wait{.kind = kind, .waiter = {.id = id}, .since_ns = monotonic_ns()};
    const bool unmounts = is_virtual(jni, thread);
    if (lock != nullptr && (unmounts || kind == WaitKind::found_park)) wait.label = label_of_lock(jvmti, jni, lock);
    if (unmounts) {
      wait.waiter.reference = reinterpret_cast<unwind::Address>(jni->NewWeakGlobalRef(thread));
    } else {
      wait.waiter.java_thread = jni->GetLongField(thread, fields.java_thread);
      wait.tid = hotspot::tid_of(sampler.memory(), sampler.vm, wait.waiter.java_thread);
    }
    if (const auto left_over = waits.open(std::move(wait), replaces))
      delete_reference(jni, left_over->waiter.reference);
    delete_unused_references(jni);
  });
}

void LockCapture::end_wait(JNIEnv* jni, jthread thread, WaitKind kind, jobject lock, const unwind::Frame& caller,
                           uint64_t own_sites) {
  if (thread == nullptr) return;
  const std::optional<OpenWait> wait = waits.close(jni->GetLongField(thread, fields.id), kind);
  if (!wait) return;
  delete_reference(jni, wait->waiter.reference);
  const uint64_t since_ns = is_timed(wait->kind) ? wait->since_ns : notified_at(*wait, own_java_thread(sampler));
  if (since_ns == 0) return;
  const uint64_t wait_ns = monotonic_ns() - since_ns;
  const uint64_t amount = nanoseconds_stood_for(wait_ns, interval_ns, short_waits_ns);
  if (amount == 0) return;
  run_catching([&] {
    const std::string label = wait->label.empty() ? label_of_lock(jvmti, jni, lock) : wait->label;
    const Gate gate(sampler);
    if (!gate.is_open() || !is_on) return;
    const MeasuredMessage measured{.amount = amount, .hidden_sites = own_sites, .duration_ns = wait_ns};
    if (!send_object_sample(sampler, libjvm, caller, {Event::lock, measured, label})) ++dropped;
  });
}

void LockCapture::retire(const OpenWait& removed) {
  if (removed.waiter.reference == 0) return;
  const std::lock_guard lock(unused_mutex);
  unused_references.push_back(removed.waiter.reference);
  has_unused_references = true;
}

void LockCapture::forget_waits() {
  waits.clear([&](const OpenWait& wait) { retire(wait); });
}

void LockCapture::delete_unused_references(JNIEnv* jni) {
  if (!has_unused_references) return;
  std::unique_lock lock(unused_mutex);
  const std::vector<unwind::Address> unused = std::exchange(unused_references, {});
  has_unused_references = false;
  lock.unlock();
  for (const unwind::Address reference : unused) delete_reference(jni, reference);
}

}  // namespace hotseam::agent
