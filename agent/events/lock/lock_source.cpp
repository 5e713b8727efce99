// Time spent waiting for monitors and for the locks of java.util.concurrent.
#include <mutex>

#include "agent/events/event_source.hpp"
#include "agent/events/lock/blockers.hpp"
#include "agent/events/lock/found_waits.hpp"
#include "agent/events/lock/holder_sampler.hpp"
#include "agent/events/lock/park_hooks.hpp"
#include "agent/events/lock/watcher_thread.hpp"
#include "agent/hooks/thread_hooks.hpp"
#include "agent/signal/stack_sender.hpp"
#include "agent/support/run_catching.hpp"
#include "unwind/own_frame.hpp"

namespace hotseam::agent {
namespace {

bool set_monitor_events(jvmtiEventMode mode) {
  constexpr std::array kEvents{JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, JVMTI_EVENT_MONITOR_CONTENDED_ENTER,
                               JVMTI_EVENT_MONITOR_WAITED, JVMTI_EVENT_MONITOR_WAIT};
  return std::all_of(kEvents.begin(), kEvents.end(), [&](jvmtiEvent event) {
    return g_lock_capture->jvmti->SetEventNotificationMode(mode, event, nullptr) == JVMTI_ERROR_NONE;
  });
}

// A run ends on a thread that cannot call JVMTI, so the next event does this.
void switch_off(JNIEnv* jni) {
  const std::unique_lock lock(g_lock_capture->switch_mutex, std::try_to_lock);
  if (!lock || g_lock_capture->is_on) return;
  set_monitor_events(JVMTI_DISABLE);
  if (std::exchange(g_lock_capture->monitors_contention, false)) hotspot::set_contention_monitoring(jni, false);
  g_lock_capture->delete_unused_references(jni);
}

void JNICALL on_contended(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread thread, jobject monitor) {
  if (!g_lock_capture->is_on) return switch_off(jni);
  g_lock_capture->begin_wait(jni, thread, WaitKind::monitor, monitor);
}

void JNICALL on_entered(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread thread, jobject monitor) {
  if (!g_lock_capture->is_on) return;
  g_lock_capture->end_wait(jni, thread, WaitKind::monitor, monitor, unwind::own_frame().caller());
}

// A notified thread keeps sleeping until the monitor is released, and JVMTI does not report that as contention.
void JNICALL on_wait(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread thread, jobject monitor, jlong /*timeout*/) {
  if (!g_lock_capture->is_on) return switch_off(jni);
  g_lock_capture->begin_wait(jni, thread, WaitKind::notify, monitor);
}

// It has woken, but another thread may take the monitor first.
void JNICALL on_waited(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread thread, jobject monitor, jboolean /*timed_out*/) {
  if (!g_lock_capture->is_on) return switch_off(jni);
  g_lock_capture->end_wait(jni, thread, WaitKind::monitor, monitor, unwind::own_frame().caller());
  g_lock_capture->begin_wait(jni, thread, WaitKind::reentry, monitor);
}

void JNICALL on_class_file_load(jvmtiEnv* jvmti, JNIEnv* /*jni*/, jclass /*redefined*/, jobject loader,
                                const char* name, jobject /*domain*/, jint size, const unsigned char* bytes,
                                jint* new_size, unsigned char** new_bytes) {
  if (loader != nullptr || name == nullptr) return;
  const std::string_view class_file(reinterpret_cast<const char*>(bytes), size);
  g_lock_capture->class_edits.on_boot_class(jvmti, name, class_file, new_size, new_bytes);
}

// can_support_virtual_threads is not needed: the events come for virtual threads without it.
Result<jvmtiEnv*> environment(JavaVM* vm) {
  static jvmtiEnv* jvmti = nullptr;
  constexpr jvmtiCapabilities kMonitors{.can_generate_monitor_events = 1};
  jvmtiEventCallbacks callbacks{};
  callbacks.MonitorContendedEnter = on_contended;
  callbacks.MonitorContendedEntered = on_entered;
  callbacks.MonitorWait = on_wait;
  callbacks.MonitorWaited = on_waited;
  callbacks.ClassFileLoadHook = on_class_file_load;
  if ((jvmti == nullptr && vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_0) != JNI_OK) ||
      jvmti->AddCapabilities(&kMonitors) != JVMTI_ERROR_NONE ||
      jvmti->SetEventCallbacks(&callbacks, sizeof callbacks) != JVMTI_ERROR_NONE) {
    return Error{"this JVM refuses JVMTI's monitor events; leave lock out"};
  }
  return jvmti;
}

// False if one is missing.
bool load_thread_fields(JNIEnv* jni, LockCapture& capture) {
  if (capture.fields.park_blocker != nullptr) return true;
  jclass thread = jni->FindClass("java/lang/Thread");
  const auto field = [&](const char* name, const char* type) {
    return jni->ExceptionCheck() == JNI_FALSE ? jni->GetFieldID(thread, name, type) : nullptr;
  };
  capture.fields = {field("tid", "J"), field("eetop", "J"), field("parkBlocker", "Ljava/lang/Object;")};
  jni->ExceptionClear();
  const hotspot::ThreadLayout* threads = capture.sampler.threads;
  if (threads != nullptr && threads->continuations.entry != hotspot::kAbsent) {
    capture.fields.virtual_class = kept_class(jni, jni->FindClass("java/lang/BaseVirtualThread"));
  }
  return capture.fields.park_blocker != nullptr;
}

class LockSource final : public EventSource {
 public:
  ~LockSource() override {
    if (is_ready_) run_catching([] { g_lock_capture->forget_waits(); });
  }

  Status check(JavaVM* vm, const Options& /*options*/) const override {
    const Result<jvmtiEnv*> jvmti = environment(vm);
    return jvmti ? Status(kOk) : jvmti.error();
  }

  void start(const SourceContext& context) override {
    const Result<jvmtiEnv*> jvmti = environment(context.vm);
    if (!jvmti) return context.degradations.report({"lock-hook-failed", {jvmti.error().message}});
    context_.emplace(context);
    if (g_lock_capture == nullptr) g_lock_capture = new LockCapture{context.sampler, *jvmti, libjvm_of(context.vm)};
    // At launch this is early enough for the JVM to note what each compiled method depends on. A refusal shows later.
    constexpr jvmtiCapabilities kRetransform{.can_retransform_classes = 1};
    (*jvmti)->AddCapabilities(&kRetransform);
  }

  void on_vm_ready(JNIEnv* jni) override {
    if (!context_) return;
    LockCapture& capture = *g_lock_capture;
    Degradations& degradations = context_->degradations;
    if (!load_thread_fields(jni, capture)) return degradations.report({"unknown-thread-class"});
    const uint64_t start_ns = context_->vm_is_live ? made_ns_ : monotonic_ns();
    for (const std::string& lack : hook_parks(jni, *context_)) degradations.report({"lock-hook-failed", {lack}});
    switch_on(jni);
    if (const Status found = find_waits_in_progress(capture, jni); !found) {
      degradations.report({"lock-hook-failed", {found.error().message}});
    }
    if (const Status watching = start_watching(start_ns); !watching) {
      degradations.report({"no-wait-watcher", {watching.error().message}});
    }
    const Result<std::shared_ptr<Rounds>> holders = start_sampling_holders(capture, context_->structs);
    if (!holders) return degradations.report({"no-holders", {holders.error().message}});
    holders_ = *holders;
  }

  void send_unfinished(bool all, const std::function<void()>& make_room) override {
    if (watcher_) watcher_->send_unfinished(all, make_room);
    if (holders_ && all) holders_->flush();
  }

  void poll() override {
    if (!context_ || !is_ready_) return;
    Degradations& degradations = context_->degradations;
    degradations.report_if_any("lock-dropped", g_lock_capture->dropped);
    if (!park_hooks_are_in_place()) degradations.report({"parking-taken"});
  }

  void stop() override {
    if (is_ready_) g_lock_capture->is_on = false;
    if (watcher_) watcher_->stop();
    if (holders_) holders_->stop();
  }

 private:
  void switch_on(JNIEnv* jni) {
    LockCapture& capture = *g_lock_capture;
    const std::lock_guard lock(g_lock_capture->switch_mutex);
    // A hook may have been at work when the last run ended.
    capture.forget_waits();
    // Without the timer, the waits after a notify are sampled.
    const std::optional<bool> was_monitored = hotspot::set_contention_monitoring(jni, true);
    g_lock_capture->monitors_contention |= was_monitored == false;
    if (was_monitored && !capture.blocked_timer) {
      capture.blocked_timer = hotspot::find_blocked_timer(capture.sampler.memory(), context_->structs, jni,
                                                          own_java_thread(capture.sampler));
    }
    capture.interval_ns = context_->options.sampling.events.interval(Event::lock);
    // Starts at a random point of an interval, so that a short run is not rounded down.
    capture.short_waits_ns = monotonic_ns();
    capture.dropped = 0;
    capture.is_on = is_ready_ = true;
    if (!set_monitor_events(JVMTI_ENABLE)) context_->degradations.report({"no-monitor-events"});
  }

  Status start_watching(uint64_t start_ns) {
    Sampler& sampler = context_->sampler;
    if (sampler.threads == nullptr) return Error{"this JVM's threads cannot be read"};
    const Result<hotspot::WaiterLayout> layout = hotspot::read_waiter_layout(context_->structs, sampler.vm);
    if (!layout) return layout.error();
    watcher_ = std::make_shared<WatcherThread>(*g_lock_capture, *layout, start_ns);
    return start_sampled_thread("hotseam locks", [watcher = watcher_] { watcher->run(); });
  }

  const uint64_t made_ns_ = monotonic_ns();  // a wait that an attach finds counts from here
  std::optional<SourceContext> context_;
  bool is_ready_ = false;
  std::shared_ptr<WatcherThread> watcher_;
  std::shared_ptr<Rounds> holders_;
};

}  // namespace

std::unique_ptr<EventSource> make_lock_source() {
  return std::make_unique<LockSource>();
}

}  // namespace hotseam::agent
