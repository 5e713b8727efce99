#include "agent/events/span/monitor_entries.hpp"

#include "agent/events/object_sample.hpp"
#include "agent/events/span/span_capture.hpp"
#include "agent/support/jvmti_helpers.hpp"
#include "agent/support/run_catching.hpp"

namespace hotseam::agent {
namespace {

struct MonitorEntries {
  std::shared_ptr<TracePlan> (*present_plan)();
  jfieldID thread_id;
  jclass virtual_thread;
};
constinit MonitorEntries g_monitor_entries{};

Caller caller_of(JNIEnv* jni, jthread thread) {
  jclass type = g_monitor_entries.virtual_thread;
  const bool is_virtual = type != nullptr && jni->IsInstanceOf(thread, type) == JNI_TRUE;
  return {jni, thread, is_virtual ? static_cast<uint64_t>(jni->GetLongField(thread, g_monitor_entries.thread_id)) : 0};
}

// The name of the span, if the current thread is about to enter a synchronized method that is traced.
std::optional<uint16_t> name_being_entered(jvmtiEnv* jvmti, TracePlan& plan) {
  jmethodID method = nullptr;
  jlocation location = 0;
  jclass holder = nullptr;
  char* name = nullptr;
  char* signature = nullptr;
  if (jvmti->GetFrameLocation(nullptr, 0, &method, &location) != JVMTI_ERROR_NONE || location > 0 ||
      jvmti->GetMethodDeclaringClass(method, &holder) != JVMTI_ERROR_NONE ||
      jvmti->GetMethodName(method, &name, &signature, nullptr) != JVMTI_ERROR_NONE) {
    return std::nullopt;
  }
  const JvmtiPtr<char> owned_name(name, {jvmti}), owned_signature(signature, {jvmti});
  return plan.name_of_synchronized({label_of_class(jvmti, holder), name, signature});
}

void JNICALL on_entry_contended(jvmtiEnv* jvmti, JNIEnv* jni, jthread thread, jobject /*monitor*/) {
  run_catching([&] {
    const std::shared_ptr<TracePlan> plan = g_monitor_entries.present_plan();
    const std::optional<uint16_t> name = plan ? name_being_entered(jvmti, *plan) : std::nullopt;
    if (name) SpanCapture::existing()->begin_entry(caller_of(jni, thread), *name);
  });
}

void JNICALL on_entry_granted(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread thread, jobject /*monitor*/) {
  SpanCapture::existing()->end_entry(caller_of(jni, thread));
}

}  // namespace

void add_monitor_callbacks(jvmtiEventCallbacks& callbacks, std::shared_ptr<TracePlan> (*present_plan)()) {
  g_monitor_entries.present_plan = present_plan;
  callbacks.MonitorContendedEnter = on_entry_contended;
  callbacks.MonitorContendedEntered = on_entry_granted;
}

void prepare_monitor_entries(JNIEnv* jni) {
  if (g_monitor_entries.thread_id != nullptr) return;
  jclass thread = jni->FindClass("java/lang/Thread");
  g_monitor_entries.thread_id = thread != nullptr ? jni->GetFieldID(thread, "tid", "J") : nullptr;
  const bool has_id = g_monitor_entries.thread_id != nullptr;
  g_monitor_entries.virtual_thread = kept_class(jni, has_id ? jni->FindClass("java/lang/VirtualThread") : nullptr);
}

// The end of a wait is never switched off, or a span that has begun would stay open.
void set_monitor_entry_events(jvmtiEnv* jvmti, jvmtiEventMode mode) {
  if (mode == JVMTI_ENABLE) jvmti->SetEventNotificationMode(mode, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, nullptr);
  jvmti->SetEventNotificationMode(mode, JVMTI_EVENT_MONITOR_CONTENDED_ENTER, nullptr);
}

}  // namespace hotseam::agent
