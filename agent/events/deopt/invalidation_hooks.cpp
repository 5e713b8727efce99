#include "agent/events/deopt/invalidation_hooks.hpp"

#include "agent/patch/pointer_patch.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;

// The JVM calls a stub through this pointer after each write to generated code.
PointerPatch<int(Address start, int lines, int magic)> g_flush;
std::array<PointerPatch<void(JNIEnv*, jclass, jobject site, jobject target)>, 2> g_set_target;
PointerPatch<jvmtiError(jvmtiEnv*, jint, const jvmtiClassDefinition*)> g_redefine;
PointerPatch<jvmtiError(jvmtiEnv*, jint, const jclass*)> g_retransform;

int on_flush(Address start, int lines, int magic) {
  constexpr Address kLine = 64;
  on_code_written({start, start + lines * kLine});
  return g_flush.original()(start, lines, magic);
}

void confess_with_class(const Suspect& suspect, std::string_view cause, jvmtiEnv* jvmti, jclass subject) {
  constexpr size_t kLongestName = 1024;
  if (!suspect.is_guilty()) return;
  char* signature = nullptr;
  if (subject == nullptr || jvmti->GetClassSignature(subject, &signature, nullptr) != JVMTI_ERROR_NONE) {
    return suspect.confess(cause, {});
  }
  std::string_view name = signature;
  if (name.starts_with('L')) name = name.substr(1, name.size() - 2);
  suspect.confess(cause, name.substr(0, kLongestName));
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(signature));
}

template <size_t kWhich>
void on_set_target(JNIEnv* jni, jclass natives, jobject site, jobject target) {
  const Suspect suspect(true);
  g_set_target[kWhich].original()(jni, natives, site, target);
  if (suspect.is_guilty()) suspect.confess("call_site", {});
}

// Of several classes, none is named: which one the code depended on is not known.
jvmtiError on_redefine(jvmtiEnv* jvmti, jint count, const jvmtiClassDefinition* classes) {
  const Suspect suspect(true);
  const jvmtiError error = g_redefine.original()(jvmti, count, classes);
  if (error == JVMTI_ERROR_NONE)
    confess_with_class(suspect, "redefinition", jvmti, count == 1 ? classes->klass : nullptr);
  return error;
}

jvmtiError on_retransform(jvmtiEnv* jvmti, jint count, const jclass* classes) {
  const Suspect suspect(true);
  const jvmtiError error = g_retransform.original()(jvmti, count, classes);
  if (error == JVMTI_ERROR_NONE) confess_with_class(suspect, "redefinition", jvmti, count == 1 ? *classes : nullptr);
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
    g_set_target[i].apply(place, i == 0 ? on_set_target<0> : on_set_target<1>);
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
    g_flush.apply(place, on_flush);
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
    g_redefine.apply(reinterpret_cast<Address>(&table->RedefineClasses), on_redefine);
    g_retransform.apply(reinterpret_cast<Address>(&table->RetransformClasses), on_retransform);
  } else {
    failures.emplace_back("cannot hook this JVM's redefinitions, so code that they invalidate has cause=unknown");
  }
  return failures;
}

void unhook_invalidations() {
  g_flush.restore();
  for (auto& patch : g_set_target) patch.restore();
  g_redefine.restore();
  g_retransform.restore();
}

void on_class_added(jvmtiEnv* jvmti, jclass added) {
  confess_with_class(Suspect(false), "class_loading", jvmti, added);
}

}  // namespace hotseam::agent
