#include "agent/jvmti_events.hpp"

#include <unistd.h>

#include <cstdlib>

#include "agent/contained.hpp"
#include "hotspot/thread_layout_reader.hpp"

namespace hotseam::agent {
namespace {

constexpr size_t kLongestThreadName = 1024;

Profiler* g_profiler;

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
  Sampler& sampler = g_profiler->sampler();
  const std::optional<std::string> name = sampler.running && tid != 0 ? name_of(jvmti, jni, thread) : std::nullopt;
  if (name) sampler.outbox.send_thread_news(tid, news, name->data(), name->size());
}

// For threads that started before there were events, and those that will have none at their end.
void send_all_names(jvmtiEnv* jvmti, JNIEnv* jni) {
  const Sampler& sampler = g_profiler->sampler();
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

std::string system_property(jvmtiEnv* jvmti, const char* name) {
  char* value = nullptr;
  if (jvmti->GetSystemProperty(name, &value) != JVMTI_ERROR_NONE || value == nullptr) return {};
  return JvmtiPtr<char>(value, {jvmti}).get();
}

void JNICALL on_vm_init(jvmtiEnv* jvmti, JNIEnv* jni, jthread thread) {
  contained([&] {
    Sampler& sampler = g_profiler->sampler();
    const Result<hotspot::ThreadLayout> layout = hotspot::read_thread_layout(sampler.memory(), sampler.vm, jni, thread,
                                                                             name_of(jvmti, jni, thread).value_or(""));
    if (layout) sampler.threads = new hotspot::ThreadLayout(*layout);
    if (!layout || !layout->can_read_java_names) {
      g_profiler->recorder().set_degradation(
          (layout ? "cannot read this JVM's thread objects" : layout.error().message) +
          ", so its own threads have their names from the kernel, cut to 15 characters");
    }
    send_all_names(jvmti, jni);
    g_profiler->on_vm_ready(jni);
  });
}

void finish() {
  contained([] { g_profiler->finish(); });
}

void JNICALL on_vm_death(jvmtiEnv* jvmti, JNIEnv* jni) {
  contained([&] { send_all_names(jvmti, jni); });
  finish();
}

template <ThreadNews kNews>
void JNICALL on_thread(jvmtiEnv* jvmti, JNIEnv* jni, jthread thread) {
  contained([&] { send_name(jvmti, jni, thread, gettid(), kNews); });
}

void JNICALL on_generated_code(jvmtiEnv* /*jvmti*/, const char* name, const void* start, jint size) {
  contained([&] { g_profiler->stub_names().add(reinterpret_cast<uint64_t>(start), size, name); });
}

}  // namespace

Status subscribe(jvmtiEnv* jvmti, Profiler& profiler) {
  g_profiler = &profiler;
  Recorder& recorder = profiler.recorder();
  recorder.set_property("jvm",
                        system_property(jvmti, "java.vm.name") + " " + system_property(jvmti, "java.vm.version"));
  recorder.set_property("java.home", system_property(jvmti, "java.home"));
  // The main class or jar alone: arguments may hold secrets, and profiles get passed around.
  const std::string command = system_property(jvmti, "sun.java.command");
  recorder.set_property("command", command.substr(0, command.find(' ')));

  jvmtiEventCallbacks callbacks{};
  callbacks.VMInit = on_vm_init;
  callbacks.VMDeath = on_vm_death;
  callbacks.ThreadStart = on_thread<ThreadNews::java_started>;
  callbacks.ThreadEnd = on_thread<ThreadNews::java_ended>;
  callbacks.DynamicCodeGenerated = on_generated_code;
  jvmtiError error = jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  for (const jvmtiEvent event : {JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_THREAD_START,
                                 JVMTI_EVENT_THREAD_END, JVMTI_EVENT_DYNAMIC_CODE_GENERATED}) {
    if (error == JVMTI_ERROR_NONE) error = jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr);
  }
  if (error != JVMTI_ERROR_NONE) return Error{"this JVM refuses JVMTI events, with error " + std::to_string(error)};
  // Native code that calls exit gives the JVM no say.
  std::atexit(finish);
  return kOk;
}

}  // namespace hotseam::agent
