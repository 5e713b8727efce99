#include "agent/run/jvmti_events.hpp"

#include <unistd.h>

#include "agent/hooks/thread_hooks.hpp"
#include "agent/signal/gate.hpp"
#include "agent/support/contained.hpp"
#include "hotspot/code/started_layout.hpp"
#include "hotspot/heap/heap_layout_reader.hpp"
#include "hotspot/threads/thread_layout_reader.hpp"

namespace hotseam::agent {
namespace {

constexpr size_t kLongestThreadName = 1024;

Resident* g_subscriber;
VmListener g_listener;

// Frees what JVMTI allocated.
struct JvmtiDeleter {
  jvmtiEnv* jvmti;
  void operator()(void* memory) const { jvmti->Deallocate(static_cast<unsigned char*>(memory)); }
};
template <class T>
using JvmtiPtr = std::unique_ptr<T, JvmtiDeleter>;

std::optional<std::string> name_of(jvmtiEnv* jvmti, JNIEnv* jni, jthread thread) {
  jvmtiThreadInfo info{};
  if (jvmti->GetThreadInfo(thread, &info) != JVMTI_ERROR_NONE) return std::nullopt;
  const JvmtiPtr<char> name(info.name, {jvmti});
  jni->DeleteLocalRef(info.thread_group);
  jni->DeleteLocalRef(info.context_class_loader);
  return std::string(std::string_view(name.get()).substr(0, kLongestThreadName));
}

void send_name(jvmtiEnv* jvmti, JNIEnv* jni, jthread thread, int tid, ThreadNews news) {
  Sampler& sampler = g_subscriber->sampler;
  const std::optional<std::string> name = sampler.running && tid != 0 ? name_of(jvmti, jni, thread) : std::nullopt;
  const Gate gate(sampler);
  if (name && gate.is_open()) sampler.outbox.send_thread_news(tid, news, name->data(), name->size());
}

std::string system_property(const char* name) {
  jvmtiEnv* jvmti = g_subscriber->jvmti;
  char* value = nullptr;
  if (jvmti->GetSystemProperty(name, &value) != JVMTI_ERROR_NONE || value == nullptr) return {};
  return JvmtiPtr<char>(value, {jvmti}).get();
}

void set_naming_events(jvmtiEventMode mode) {
  for (const jvmtiEvent event :
       {JVMTI_EVENT_THREAD_START, JVMTI_EVENT_THREAD_END, JVMTI_EVENT_DYNAMIC_CODE_GENERATED}) {
    g_subscriber->jvmti->SetEventNotificationMode(mode, event, nullptr);
  }
}

void JNICALL on_vm_init(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread /*thread*/) {
  contained([&] { g_listener.on_init(jni); });
}

void JNICALL on_vm_death(jvmtiEnv* /*jvmti*/, JNIEnv* jni) {
  contained([&] { g_listener.on_death(jni); });
}

void JNICALL on_thread_start(jvmtiEnv* jvmti, JNIEnv* jni, jthread thread) {
  if (!g_subscriber->sampler.running) return disable_naming_events();
  contained([&] { send_name(jvmti, jni, thread, gettid(), ThreadNews::java_started); });
}

void JNICALL on_thread_end(jvmtiEnv* jvmti, JNIEnv* jni, jthread thread) {
  watch_for_end_of_current_thread();
  contained([&] { send_name(jvmti, jni, thread, gettid(), ThreadNews::java_ended); });
}

void JNICALL on_generated_code(jvmtiEnv* /*jvmti*/, const char* name, const void* start, jint size) {
  contained([&] { g_subscriber->stub_names.add(reinterpret_cast<uint64_t>(start), size, name); });
}

}  // namespace

Status subscribe(Resident& resident, VmListener listener) {
  g_subscriber = &resident;
  g_listener = listener;
  jvmtiEventCallbacks callbacks{};
  callbacks.VMInit = on_vm_init;
  callbacks.VMDeath = on_vm_death;
  callbacks.ThreadStart = on_thread_start;
  callbacks.ThreadEnd = on_thread_end;
  callbacks.DynamicCodeGenerated = on_generated_code;
  jvmtiError error = resident.jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  for (const jvmtiEvent event : {JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH}) {
    if (error == JVMTI_ERROR_NONE) error = resident.jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr);
  }
  if (error != JVMTI_ERROR_NONE) return Error{"this JVM refuses JVMTI events, with error " + std::to_string(error)};
  return kOk;
}

void enable_naming_events(bool vm_is_live) {
  set_naming_events(JVMTI_ENABLE);
  if (vm_is_live) g_subscriber->jvmti->GenerateEvents(JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
}

void disable_naming_events() {
  set_naming_events(JVMTI_DISABLE);
  // A run may have started meanwhile.
  if (g_subscriber->sampler.running) set_naming_events(JVMTI_ENABLE);
}

Status learn_thread_layout(JNIEnv* jni) {
  const std::string consequence = ", so its own threads have their names from the kernel, cut to 15 characters";
  Sampler& sampler = g_subscriber->sampler;
  jvmtiEnv* jvmti = g_subscriber->jvmti;
  if (sampler.threads == nullptr) {
    jthread thread = nullptr;
    if (jvmti->GetCurrentThread(&thread) != JVMTI_ERROR_NONE) return Error{"this JVM hides a thread" + consequence};
    const Result<hotspot::ThreadLayout> layout = hotspot::read_thread_layout(
        sampler.memory(), g_subscriber->structs, sampler.vm, jni, thread, name_of(jvmti, jni, thread).value_or(""));
    jni->DeleteLocalRef(thread);
    if (!layout) return Error{layout.error().message + consequence};
    g_subscriber->thread_layout = *layout;
    const Result<hotspot::ContinuationLayout> continuations =
        hotspot::read_continuation_layout(sampler.memory(), g_subscriber->structs, sampler.vm);
    if (continuations) g_subscriber->thread_layout.continuations = *continuations;
    if (!continuations) g_subscriber->continuation_failure = continuations.error().message;
    hotspot::note_start_of_jvm(sampler.memory(), g_subscriber->structs, sampler.vm);
    sampler.threads = &g_subscriber->thread_layout;
  }
  if (!g_subscriber->thread_layout.can_read_java_names)
    return Error{"cannot read this JVM's thread objects" + consequence};
  if (!g_subscriber->continuation_failure.empty()) {
    return Error{g_subscriber->continuation_failure +
                 ", so virtual threads have no names, and lack their frozen frames"};
  }
  return kOk;
}

void send_all_names(JNIEnv* jni) {
  const Sampler& sampler = g_subscriber->sampler;
  jvmtiEnv* jvmti = g_subscriber->jvmti;
  jint count = 0;
  jthread* all = nullptr;
  if (!sampler.running || jvmti->GetAllThreads(&count, &all) != JVMTI_ERROR_NONE) return;
  const JvmtiPtr<jthread> threads(all, {jvmti});
  // -Xcheck:jni warns of more references than were asked for.
  if (jni->EnsureLocalCapacity(count + 16) != JNI_OK) jni->ExceptionClear();
  for (jthread thread : std::span(threads.get(), count)) {
    send_name(jvmti, jni, thread, hotspot::tid_of(sampler.memory(), sampler.vm, jni, thread), ThreadNews::vm_name);
    jni->DeleteLocalRef(thread);
  }
}

void describe_jvm(Recorder& recorder) {
  const std::string jvm = system_property("java.vm.name") + " " + system_property("java.vm.version");
  const std::string home = system_property("java.home");
  // The main class or jar alone: arguments may hold secrets, and profiles get passed around.
  const std::string command = system_property("sun.java.command");
  recorder.change_run_info([&](recording::RunInfo& run) {
    run.jvm = jvm;
    run.java_home = home;
    run.command = command.substr(0, command.find(' '));
  });
}

}  // namespace hotseam::agent
