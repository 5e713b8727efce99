#include "agent/events/deopt/invalidation_hooks.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;

int on_flush(Address start, int lines, int magic) {
  constexpr Address kLine = 64;
  on_code_written({start, start + lines * kLine});
  return g_deopt_capture->patches.flush.original()(start, lines, magic);
}

void report_with_class(const InvalidationCause& action, std::string_view cause, jvmtiEnv* jvmti, jclass subject) {
  constexpr size_t kLongestName = 1024;
  if (!action.has_invalidated_code()) return;
  char* signature = nullptr;
  if (subject == nullptr || jvmti->GetClassSignature(subject, &signature, nullptr) != JVMTI_ERROR_NONE) {
    return action.report(cause, {});
  }
  std::string_view name = signature;
  if (name.starts_with('L')) name = name.substr(1, name.size() - 2);
  action.report(cause, name.substr(0, kLongestName));
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(signature));
}

template <size_t kWhich>
void on_set_target(JNIEnv* jni, jclass natives, jobject site, jobject target) {
  const InvalidationCause action(true);
  g_deopt_capture->patches.set_target[kWhich].original()(jni, natives, site, target);
  if (action.has_invalidated_code()) action.report("call_site", {});
}

// If there are several classes, none is named, since it is not known which one the code depended on.
jvmtiError on_redefine(jvmtiEnv* jvmti, jint count, const jvmtiClassDefinition* classes) {
  const InvalidationCause action(true);
  const jvmtiError error = g_deopt_capture->patches.redefine.original()(jvmti, count, classes);
  if (error == JVMTI_ERROR_NONE)
    report_with_class(action, "redefinition", jvmti, count == 1 ? classes->klass : nullptr);
  return error;
}

jvmtiError on_retransform(jvmtiEnv* jvmti, jint count, const jclass* classes) {
  const InvalidationCause action(true);
  const jvmtiError error = g_deopt_capture->patches.retransform.original()(jvmti, count, classes);
  if (error == JVMTI_ERROR_NONE) report_with_class(action, "redefinition", jvmti, count == 1 ? *classes : nullptr);
  return error;
}

// Nothing exports the pointer, but it is the only word of the JVM's data that points to the start of that stub.
Address find_flush_pointer() {
  Address found = 0;
  g_deopt_capture->if_on([&](const DeoptView& view) {
    found = g_deopt_capture->libjvm.only_variable(
        [&](Address value) { return view.code().range().contains(value) && view.is_flush_stub(value); });
  });
  return found;
}

// Not by RegisterNatives, of which the JVM would warn on the application's standard output.
bool hook_call_sites(const CallSiteMethods& methods) {
  const DeoptCapture& capture = *g_deopt_capture;
  const unwind::ProcessMemory memory = capture.sampler.memory();
  set_call_site_methods(methods);
  for (size_t i = 0; i < methods.size(); ++i) {
    const Address place = methods[i] + capture.layout.native_function;
    const hotspot::MethodView view(memory, capture.sampler.vm, methods[i]);
    if (!view.valid() || !view.is_native() || !capture.libjvm.whole.contains(unwind::Reads(memory).word(place)))
      return false;
    g_deopt_capture->patches.set_target[i].apply(place, i == 0 ? on_set_target<0> : on_set_target<1>);
  }
  return true;
}

}  // namespace

CallSiteMethods find_call_site_methods(JNIEnv* jni) {
  constexpr std::array kNames{"setCallSiteTargetNormal", "setCallSiteTargetVolatile"};
  CallSiteMethods methods{};
  jclass natives = jni->FindClass("java/lang/invoke/MethodHandleNatives");
  for (size_t i = 0; i < methods.size() && jni->ExceptionCheck() == JNI_FALSE; ++i) {
    jmethodID id =
        jni->GetStaticMethodID(natives, kNames[i], "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V");
    methods[i] = unwind::read_word(g_deopt_capture->sampler.memory(), reinterpret_cast<Address>(id)).value_or(0);
  }
  jni->ExceptionClear();
  if (natives != nullptr) jni->DeleteLocalRef(natives);
  return methods;
}

std::vector<std::string> hook_invalidations(jvmtiEnv* jvmti, const CallSiteMethods& call_sites) {
  std::vector<std::string> failures;
  if (const Address place = find_flush_pointer()) {
    g_deopt_capture->patches.flush.apply(place, on_flush);
  } else {
    failures.emplace_back("cannot hook this JVM's writes to compiled code, so invalidated code is not reported");
  }
  watch_existing_nmethods();
  if (!hook_call_sites(call_sites)) {
    failures.emplace_back("cannot hook this JVM's call sites, so code that they invalidate may have cause=unknown");
  }
  // All agents share one table of functions.
  const jvmtiInterface_1_* table = jvmti->functions;
  if (g_deopt_capture->libjvm.variables.contains(reinterpret_cast<Address>(table))) {
    g_deopt_capture->patches.redefine.apply(reinterpret_cast<Address>(&table->RedefineClasses), on_redefine);
    g_deopt_capture->patches.retransform.apply(reinterpret_cast<Address>(&table->RetransformClasses), on_retransform);
  } else {
    failures.emplace_back("cannot hook this JVM's redefinitions, so code that they invalidate has cause=unknown");
  }
  return failures;
}

void unhook_invalidations() {
  g_deopt_capture->patches.flush.restore();
  for (auto& patch : g_deopt_capture->patches.set_target) patch.restore();
  g_deopt_capture->patches.redefine.restore();
  g_deopt_capture->patches.retransform.restore();
}

void on_class_added(jvmtiEnv* jvmti, jclass added) {
  report_with_class(InvalidationCause(false), "class_loading", jvmti, added);
}

}  // namespace hotseam::agent
