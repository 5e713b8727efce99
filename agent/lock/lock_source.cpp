// Time spent waiting for monitors and for the locks of java.util.concurrent.
#include "agent/lock/lock_source.hpp"

#include <sys/mman.h>

#include <mutex>

#include "agent/lock/lock_capture.hpp"
#include "agent/lock/park_hooks.hpp"
#include "agent/private_heap.hpp"
#include "base/option_values.hpp"
#include "hotspot/vm_lookup.hpp"

namespace hotseam::agent {
namespace {

constexpr size_t kWaitSlots = 1 << 19;
constexpr size_t kWaitBytes = kWaitSlots * sizeof(OpenWaits::Slot);
OpenWaits::Slot* g_wait_slots;
jclass g_unmounting_class;  // of the threads that unmount in Object.wait, if any do
std::mutex g_switch_mutex;  // held across JVMTI, to turn the events on or off

bool set_monitor_events(jvmtiEventMode mode) {
  constexpr std::array kEvents{JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, JVMTI_EVENT_MONITOR_CONTENDED_ENTER,
                               JVMTI_EVENT_MONITOR_WAITED};
  return std::all_of(kEvents.begin(), kEvents.end(), [&](jvmtiEvent event) {
    return g_lock_capture->jvmti->SetEventNotificationMode(mode, event, nullptr) == JVMTI_ERROR_NONE;
  });
}

// A run ends on a thread that cannot call JVMTI, so the next event does this.
void switch_off() {
  const std::unique_lock lock(g_switch_mutex, std::try_to_lock);
  if (lock && !g_lock_capture->is_on) set_monitor_events(JVMTI_DISABLE);
}

void JNICALL on_contended(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread thread, jobject /*monitor*/) {
  if (!g_lock_capture->is_on) return switch_off();
  g_lock_capture->begin_wait(jni, thread, WaitKind::monitor);
}

void JNICALL on_entered(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread thread, jobject monitor) {
  if (!g_lock_capture->is_on) return;
  g_lock_capture->end_wait(jni, thread, WaitKind::monitor, monitor,
                           unwind::caller_by_frame_pointer(__builtin_frame_address(0)));
}

// A thread that is notified sleeps on until it can have the monitor, and the JVM does not tell when it was notified.
// Nor does it post contention for a virtual thread that has unmounted to wait.
void JNICALL on_waited(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread thread, jobject monitor, jboolean timed_out) {
  if (!g_lock_capture->is_on) return switch_off();
  // Nobody holds on to the monitor that Thread.join waits on.
  if (jni->IsInstanceOf(monitor, g_lock_capture->thread_class) == JNI_TRUE) return;
  const bool was_unmounted = g_unmounting_class != nullptr && jni->IsInstanceOf(thread, g_unmounting_class) == JNI_TRUE;
  if (timed_out == JNI_TRUE && !was_unmounted) return;
  g_lock_capture->notified.fetch_add(1, std::memory_order_relaxed);
}

// can_support_virtual_threads is not needed: the events come for virtual threads without it.
Result<jvmtiEnv*> environment(JavaVM* vm) {
  static jvmtiEnv* jvmti = nullptr;
  constexpr jvmtiCapabilities kMonitors{.can_generate_monitor_events = 1};
  jvmtiEventCallbacks callbacks{};
  callbacks.MonitorContendedEnter = on_contended;
  callbacks.MonitorContendedEntered = on_entered;
  callbacks.MonitorWaited = on_waited;
  callbacks.ClassFileLoadHook = on_class_file_load;
  if ((jvmti == nullptr && vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_0) != JNI_OK) ||
      jvmti->AddCapabilities(&kMonitors) != JVMTI_ERROR_NONE ||
      jvmti->SetEventCallbacks(&callbacks, sizeof callbacks) != JVMTI_ERROR_NONE) {
    return Error{"this JVM refuses JVMTI's monitor events; leave lock out"};
  }
  if (g_wait_slots == nullptr) g_wait_slots = static_cast<OpenWaits::Slot*>(zeroed_pages(kWaitBytes));
  if (g_wait_slots == nullptr) return Error{"cannot reserve memory for profiling locks"};
  return jvmti;
}

class LockSource final : public EventSource {
 public:
  ~LockSource() override {
    if (is_ready_) forget_waits();
  }

  Status check(JavaVM* vm, const Options& /*options*/) const override {
    const Result<jvmtiEnv*> jvmti = environment(vm);
    return jvmti ? Status(kOk) : jvmti.error();
  }

  void start(const SourceContext& context) override {
    const Result<jvmtiEnv*> jvmti = environment(context.vm);
    if (!jvmti) return context.degradations.set_degradation(jvmti.error().message);
    context_.emplace(context);
    if (g_lock_capture == nullptr) {
      g_lock_capture =
          new LockCapture{context.sampler, *jvmti, libjvm_of(context.vm), OpenWaits({g_wait_slots, kWaitSlots})};
    }
    // At launch this is early enough for the JVM to note what each compiled method depends on. A refusal shows later.
    constexpr jvmtiCapabilities kRetransform{.can_retransform_classes = 1};
    if (has_virtual_threads(context.structs)) (*jvmti)->AddCapabilities(&kRetransform);
  }

  void on_vm_ready(JNIEnv* jni) override {
    if (!context_) return;
    LockCapture& capture = *g_lock_capture;
    Degradations& degradations = context_->degradations;
    jclass thread = jni->FindClass("java/lang/Thread");
    capture.thread_id = thread != nullptr ? jni->GetFieldID(thread, "tid", "J") : nullptr;
    jni->ExceptionClear();
    if (capture.thread_class == nullptr) capture.thread_class = static_cast<jclass>(jni->NewGlobalRef(thread));
    jni->DeleteLocalRef(thread);
    if (capture.thread_id == nullptr) return degradations.set_degradation("locks are not recorded: threads have no id");
    if (g_unmounting_class == nullptr && hotspot::VmLookup(context_->structs).has("JavaThread::_monitor_owner_id")) {
      jclass found = jni->FindClass("java/lang/BaseVirtualThread");
      jni->ExceptionClear();
      g_unmounting_class = static_cast<jclass>(jni->NewGlobalRef(found));
    }
    for (const std::string& lack : hook_parks(jni, *context_)) degradations.set_degradation(lack);

    const std::lock_guard lock(g_switch_mutex);
    capture.interval_ns = context_->options.sampling.lock_ns.value_or(0);
    // From anywhere in an interval, so that a short run is not rounded down.
    capture.short_waits_ns = capture.run_start_ns = monotonic_ns();
    capture.dropped = capture.untimed = capture.notified = 0;
    capture.is_on = is_ready_ = true;
    if (!set_monitor_events(JVMTI_ENABLE)) {
      degradations.set_degradation("waits for monitors are not recorded: this JVM refuses their events");
    }
  }

  void poll() override {
    if (!context_ || !is_ready_) return;
    const LockCapture& capture = *g_lock_capture;
    Degradations& degradations = context_->degradations;
    degradations.note_if_any(capture.dropped,
                             "a wait for a lock was dropped because the writer fell behind; use a larger lock=");
    degradations.note_if_any(capture.untimed, "a wait for a lock was not timed, because too many threads were waiting");
    degradations.note_if_any(
        capture.notified,
        "a thread came back from Object.wait, and the JVM does not tell how long it then waited for the "
        "monitor; wall shows such waits");
    degradations.note_if_any(
        unfinished_, "a wait for a lock is missing because it had not ended when the run did; wall shows such waits");
    if (!park_hooks_are_in_place()) {
      degradations.set_degradation(
          "another tool has taken over parking, so waits for the locks of java.util.concurrent may be missing; run "
          "without the other tool");
    }
  }

  void stop() override {
    // A busy program always has some that have just begun.
    constexpr uint64_t kHarmlessNs = 10 * kMillisecond;
    if (!is_ready_) return;
    g_lock_capture->is_on = false;
    unfinished_ =
        g_lock_capture->waits.count_opened_between(g_lock_capture->run_start_ns, monotonic_ns() - kHarmlessNs);
  }

 private:
  // A hook that is still at work finds its slot free, or leaves one whose time is before the next run's start.
  static void forget_waits() {
    if (madvise(g_wait_slots, kWaitBytes, MADV_DONTNEED) == 0) return;
    for (OpenWaits::Slot& slot : std::span(g_wait_slots, kWaitSlots)) slot.key = 0;
  }

  std::optional<SourceContext> context_;
  bool is_ready_ = false;
  uint64_t unfinished_ = 0;
};

}  // namespace

std::unique_ptr<EventSource> make_lock_source() {
  return std::make_unique<LockSource>();
}

}  // namespace hotseam::agent
