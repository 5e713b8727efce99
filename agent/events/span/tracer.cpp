#include "agent/events/span/tracer.hpp"

#include <condition_variable>

#include "agent/events/span/monitor_entries.hpp"
#include "agent/support/jvmti_helpers.hpp"
#include "agent/support/run_catching.hpp"
#include "base/own_thread.hpp"

namespace hotseam::agent {
namespace {

struct Tracing {
  jvmtiEnv* jvmti = nullptr;
  std::mutex retransform_mutex;  // held across JVMTI
  std::mutex plan_mutex;
  std::shared_ptr<TracePlan> plan;
  std::atomic<bool> watches_monitors{false};
};

// Never destroyed, since a class may load during the exit.
Tracing& tracing() {
  static Tracing& tracing = *new Tracing;
  return tracing;
}

std::shared_ptr<TracePlan> present_plan() {
  const std::lock_guard lock(tracing().plan_mutex);
  return tracing().plan;
}

// It also runs when another agent retransforms a class, and gets that agent's bytes or gives it ours.
void JNICALL on_traced_class_load(jvmtiEnv* jvmti, JNIEnv* /*jni*/, jclass /*redefined*/, jobject /*loader*/,
                                  const char* given_name, jobject /*domain*/, jint size, const unsigned char* bytes,
                                  jint* new_size, unsigned char** new_bytes) {
  run_catching([&] {
    const std::shared_ptr<TracePlan> plan = present_plan();
    if (!plan) return;
    const std::string_view class_file(reinterpret_cast<const char*>(bytes), size);
    const std::string_view name = given_name != nullptr ? given_name : class_name_in(class_file);
    const std::optional<std::string> timed = plan->matches_class(name) ? plan->rewrite(name, class_file) : std::nullopt;
    if (timed && plan->has_synchronized() && !tracing().watches_monitors.exchange(true)) {
      set_monitor_entry_events(jvmti, JVMTI_ENABLE);
    }
    if (!timed || jvmti->Allocate(static_cast<jlong>(timed->size()), new_bytes) != JVMTI_ERROR_NONE) return;
    std::ranges::copy(*timed, *new_bytes);
    *new_size = static_cast<jint>(timed->size());
  });
}

// A class that is not linked yet does not tell, and so might.
bool may_have_traced_method(jvmtiEnv* jvmti, jclass type, std::string_view class_name, TracePlan& plan) {
  jint count = 0;
  jmethodID* all = nullptr;
  if (jvmti->GetClassMethods(type, &count, &all) != JVMTI_ERROR_NONE) return true;
  const JvmtiPtr<jmethodID> methods(all, {jvmti});
  return std::any_of(all, all + count, [&](jmethodID method) {
    char* name = nullptr;
    char* signature = nullptr;
    jint access = 0;
    if (jvmti->GetMethodName(method, &name, &signature, nullptr) != JVMTI_ERROR_NONE) return true;
    const JvmtiPtr<char> owned_name(name, {jvmti}), owned_signature(signature, {jvmti});
    jvmti->GetMethodModifiers(method, &access);
    return plan.matches_method({{class_name, name, signature}, static_cast<uint16_t>(access)});
  });
}

// Gives how many classes it was. Calls failed(name, error) for each that the JVM refused.
template <class Wanted, class Failed>
size_t retransform(JNIEnv* jni, Wanted is_wanted, Failed failed) {
  jvmtiEnv* jvmti = tracing().jvmti;
  std::vector<jclass> classes;
  std::vector<std::string> names;
  for_each_loaded_class(jvmti, jni, [&](jclass type, std::string_view name) {
    jboolean is_modifiable = JNI_FALSE;
    if (!is_wanted(type, name) || jvmti->IsModifiableClass(type, &is_modifiable) != JVMTI_ERROR_NONE ||
        is_modifiable == JNI_FALSE) {
      return false;
    }
    classes.push_back(type);
    names.emplace_back(name);
    return true;
  });
  // One class that fails makes all fail.
  if (!classes.empty() && jvmti->RetransformClasses(classes.size(), classes.data()) != JVMTI_ERROR_NONE) {
    for (size_t i = 0; i < classes.size(); ++i) {
      const jvmtiError error = jvmti->RetransformClasses(1, &classes[i]);
      if (error != JVMTI_ERROR_NONE)
        failed(names[i], "the JVM refuses the change, with JVMTI error " + std::to_string(error));
    }
  }
  jni->ExceptionClear();
  for (jclass type : classes) jni->DeleteLocalRef(type);
  return classes.size();
}

Status restore_methods(JavaVM* vm, TracePlan& plan) {
  JNIEnv* jni = nullptr;
  JavaVMAttachArgs arguments{JNI_VERSION_1_6, const_cast<char*>("hotseam untrace"), nullptr};
  if (vm->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&jni), &arguments) != JNI_OK) {
    return Error{"the JVM accepts no more threads"};
  }
  Status status = Error{"out of memory"};
  run_catching([&] {
    const std::lock_guard lock(tracing().retransform_mutex);
    Status restored = kOk;
    retransform(
        jni, [&](jclass, std::string_view name) { return plan.has_changed(name); },
        [&](const std::string&, const std::string& why) { restored = Error{why}; });
    if (!present_plan()) {
      tracing().jvmti->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr);
      if (tracing().watches_monitors.exchange(false)) set_monitor_entry_events(tracing().jvmti, JVMTI_DISABLE);
    }
    status = restored;
  });
  vm->DetachCurrentThread();
  return status;
}

}  // namespace

Status prepare_tracing(JavaVM* vm) {
  jvmtiEnv*& jvmti = tracing().jvmti;
  constexpr jvmtiCapabilities kRetransform{.can_generate_monitor_events = 1, .can_retransform_classes = 1};
  jvmtiEventCallbacks callbacks{};
  callbacks.ClassFileLoadHook = on_traced_class_load;
  add_monitor_callbacks(callbacks, present_plan);
  if ((jvmti == nullptr && vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_0) != JNI_OK) ||
      jvmti->AddCapabilities(&kRetransform) != JVMTI_ERROR_NONE ||
      jvmti->SetEventCallbacks(&callbacks, sizeof callbacks) != JVMTI_ERROR_NONE) {
    return Error{"this JVM refuses to have classes transformed; use the Java API in place of trace="};
  }
  return kOk;
}

Result<bool> start_tracing(JNIEnv* jni, const std::shared_ptr<TracePlan>& plan) {
  const std::lock_guard lock(tracing().retransform_mutex);
  prepare_monitor_entries(jni);
  {
    const std::lock_guard plan_lock(tracing().plan_mutex);
    tracing().plan = plan;
  }
  const jvmtiError error =
      tracing().jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr);
  if (error != JVMTI_ERROR_NONE)
    return Error{"this JVM does not show its classes, with JVMTI error " + std::to_string(error)};
  const auto is_wanted = [&](jclass type, std::string_view name) {
    return plan->matches_class(name) && may_have_traced_method(tracing().jvmti, type, name, *plan);
  };
  return retransform(jni, is_wanted,
                     [&](const std::string& name, const std::string& why) { plan->refuse(name, why); }) != 0;
}

Status stop_tracing(JavaVM* vm, const std::shared_ptr<TracePlan>& plan, int sample_signal) {
  {
    const std::lock_guard lock(tracing().plan_mutex);
    tracing().plan.reset();
  }
  struct Outcome {
    std::mutex mutex;
    std::condition_variable came;
    std::optional<Status> status;
  };
  const auto outcome = std::make_shared<Outcome>();
  Status started = start_own_thread("hotseam untrace", sample_signal, [=] {
    run_catching([&] {
      Status status = restore_methods(vm, *plan);
      const std::lock_guard lock(outcome->mutex);
      outcome->status = std::move(status);
      outcome->came.notify_all();
    });
  });
  if (!started) return started;
  std::unique_lock lock(outcome->mutex);
  outcome->came.wait_for(lock, std::chrono::seconds(5), [&] { return outcome->status.has_value(); });
  // The thread goes on, and restores them when the JVM lets it.
  return outcome->status.value_or(kOk);
}

}  // namespace hotseam::agent
