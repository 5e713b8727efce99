#include "agent/run/jvmti_events.hpp"

#include <unistd.h>

#include "agent/hooks/thread_hooks.hpp"
#include "agent/signal/gate.hpp"
#include "agent/support/jvmti_helpers.hpp"
#include "agent/support/run_catching.hpp"
#include "agent/support/shared_jvmti.hpp"
#include "base/thread_id.hpp"
#include "hotspot/code/started_layout.hpp"
#include "hotspot/continuation_layout_reader.hpp"
#include "hotspot/threads/thread_layout_reader.hpp"

namespace hotseam::agent {
namespace {

constexpr size_t kLongestThreadName = 1024;

std::optional<std::string> name_of(jvmtiEnv* jvmti, JNIEnv* jni, jthread thread) {
  jvmtiThreadInfo info{};
  if (jvmti->GetThreadInfo(thread, &info) != JVMTI_ERROR_NONE) return std::nullopt;
  const JvmtiPtr<char> name(info.name, {jvmti});
  jni->DeleteLocalRef(info.thread_group);
  jni->DeleteLocalRef(info.context_class_loader);
  return std::string(std::string_view(name.get()).substr(0, kLongestThreadName));
}

void send_name(jvmtiEnv* jvmti, JNIEnv* jni, jthread thread, int tid, ThreadUpdate update) {
  Sampler& sampler = g_agent->sampler;
  const std::optional<std::string> name = sampler.running && tid != 0 ? name_of(jvmti, jni, thread) : std::nullopt;
  const Gate gate(sampler);
  if (name && gate.is_open()) sampler.outbox.send_thread_update(tid, update, name->data(), name->size());
}

std::string system_property(const char* name) {
  jvmtiEnv* jvmti = g_agent->jvmti;
  char* value = nullptr;
  if (jvmti->GetSystemProperty(name, &value) != JVMTI_ERROR_NONE || value == nullptr) return {};
  return JvmtiPtr<char>(value, {jvmti}).get();
}

void set_naming_events(jvmtiEventMode mode) {
  for (const jvmtiEvent event :
       {JVMTI_EVENT_THREAD_START, JVMTI_EVENT_THREAD_END, JVMTI_EVENT_DYNAMIC_CODE_GENERATED}) {
    g_agent->jvmti->SetEventNotificationMode(mode, event, nullptr);
  }
}

void JNICALL on_vm_init(jvmtiEnv* /*jvmti*/, JNIEnv* jni, jthread /*thread*/) {
  run_catching([&] { g_agent->on_vm_init(jni); });
}

void JNICALL on_vm_death(jvmtiEnv* /*jvmti*/, JNIEnv* jni) {
  run_catching([&] { g_agent->on_vm_death(jni); });
}

void JNICALL on_thread_start(jvmtiEnv* jvmti, JNIEnv* jni, jthread thread) {
  if (!g_agent->sampler.running) return disable_naming_events();
  run_catching([&] { send_name(jvmti, jni, thread, own_tid(), ThreadUpdate::java_started); });
}

void JNICALL on_thread_end(jvmtiEnv* jvmti, JNIEnv* jni, jthread thread) {
  watch_for_end_of_current_thread();
  run_catching([&] { send_name(jvmti, jni, thread, own_tid(), ThreadUpdate::java_ended); });
}

template <auto kListener, class... Arguments>
void JNICALL pass_on(Arguments... arguments) {
  if (const auto listener = (g_shared_jvmti.*kListener).load()) listener(arguments...);
}

void JNICALL on_generated_code(jvmtiEnv* jvmti, const char* name, const void* start, jint size) {
  pass_on<&SharedJvmti::on_generated_code>(jvmti, name, start, size);
  run_catching([&] { g_agent->stub_names.add(reinterpret_cast<uint64_t>(start), size, name); });
}

}  // namespace

Status subscribe() {
  jvmtiEventCallbacks callbacks{};
  callbacks.VMInit = on_vm_init;
  callbacks.VMDeath = on_vm_death;
  callbacks.ThreadStart = on_thread_start;
  callbacks.ThreadEnd = on_thread_end;
  callbacks.DynamicCodeGenerated = on_generated_code;
  callbacks.ClassLoad = callbacks.ClassPrepare = pass_on<&SharedJvmti::on_class>;
  callbacks.GarbageCollectionStart = pass_on<&SharedJvmti::on_collection_start>;
  callbacks.GarbageCollectionFinish = pass_on<&SharedJvmti::on_collection_finish>;
  g_shared_jvmti.environment = g_agent->jvmti;
  jvmtiError error = g_agent->jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  for (const jvmtiEvent event : {JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH}) {
    if (error == JVMTI_ERROR_NONE) error = g_agent->jvmti->SetEventNotificationMode(JVMTI_ENABLE, event, nullptr);
  }
  if (error != JVMTI_ERROR_NONE) return Error{"this JVM refuses JVMTI events, with error " + std::to_string(error)};
  return kOk;
}

void enable_naming_events(bool vm_is_live) {
  set_naming_events(JVMTI_ENABLE);
  if (vm_is_live) g_agent->jvmti->GenerateEvents(JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
}

void disable_naming_events() {
  set_naming_events(JVMTI_DISABLE);
  // A run may have started meanwhile.
  if (g_agent->sampler.running) set_naming_events(JVMTI_ENABLE);
}

Status load_thread_layout(JNIEnv* jni) {
  const std::string consequence = ", so its own threads have their names from the kernel, cut to 15 characters";
  Sampler& sampler = g_agent->sampler;
  jvmtiEnv* jvmti = g_agent->jvmti;
  if (!g_agent->jit_layout) {
    const auto& jit = g_agent->jit_layout.emplace(hotspot::read_jit_layout(g_agent->structs, sampler.vm));
    if (jit) sampler.jit = &*jit;
  }
  if (sampler.threads == nullptr) {
    jthread thread = nullptr;
    if (jvmti->GetCurrentThread(&thread) != JVMTI_ERROR_NONE) return Error{"this JVM hides a thread" + consequence};
    const Result<hotspot::ThreadLayout> layout = hotspot::read_thread_layout(
        sampler.memory(), g_agent->structs, sampler.vm, jni, thread, name_of(jvmti, jni, thread).value_or(""));
    jni->DeleteLocalRef(thread);
    if (!layout) return Error{layout.error().message + consequence};
    g_agent->thread_layout = *layout;
    const Result<hotspot::ContinuationLayout> continuations =
        hotspot::read_continuation_layout(sampler.memory(), g_agent->structs, sampler.vm);
    if (continuations) g_agent->thread_layout.continuations = *continuations;
    if (!continuations) g_agent->continuation_failure = continuations.error().message;
    hotspot::note_start_of_jvm(sampler.memory(), g_agent->structs, sampler.vm);
    sampler.threads = &g_agent->thread_layout;
  }
  if (!g_agent->thread_layout.can_read_java_names) return Error{"cannot read this JVM's thread objects" + consequence};
  if (!g_agent->continuation_failure.empty()) {
    return Error{g_agent->continuation_failure + ", so virtual threads have no names, and lack their frozen frames"};
  }
  return kOk;
}

void send_all_names(JNIEnv* jni) {
  const Sampler& sampler = g_agent->sampler;
  jvmtiEnv* jvmti = g_agent->jvmti;
  if (!sampler.running) return;
  for_each_java_thread(jvmti, jni, [&](jthread thread) {
    send_name(jvmti, jni, thread, hotspot::tid_of(sampler.memory(), sampler.vm, jni, thread), ThreadUpdate::vm_name);
  });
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
