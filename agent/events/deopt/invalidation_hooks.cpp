#include "agent/events/deopt/invalidation_hooks.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;

// The JVM calls a stub through this pointer after each write to generated code. That is hundreds of times for each
// sample, so most calls touch nothing of ours but this.
constinit PointerPatch<int(Address start, int lines, int magic)> g_flush;

[[gnu::noinline]] int on_flush(Address start, int lines, int magic) {
  constexpr Address kLine = 64;
  if (lines != 1 || hotspot::may_show_closed_code(start & ~(kLine - 1)))
    on_code_written({start, start + lines * kLine});
  return g_flush.original()(start, lines, magic);
}

// Most flushes are of one word, such as the target of a call, and only those have no magic number.
int on_flush_unless_of_word(Address start, int lines, int magic) {
  return magic == 0 ? g_flush.original()(start, lines, magic) : on_flush(start, lines, magic);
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

// A wrapper that was compiled before the run calls the JVM directly. Like one that is compiled during a run, it goes on
// calling the hook afterwards.
void hook_wrapper(Address method, Address original, void* hook) {
  DeoptCapture& capture = *g_deopt_capture;
  const unwind::ProcessMemory memory = capture.sampler.memory();
  unwind::Reads in(memory);
  const Address wrapper = in.word(capture.classes->place_of_code(method));
  if (wrapper == 0) return;
  const unwind::AddressRange code{capture.sampler.vm.blob.code.in_blob(in, wrapper),
                                  hotspot::CodeCache(memory, capture.sampler.vm).range_of(wrapper).end};
  for (const hotspot::RuntimeCall& call : hotspot::calls_into(memory, code, {original, original + 1})) {
    if (const Result<hotspot::CallPatch> patch = hotspot::CallPatch::prepare(call, hook)) patch->apply();
  }
}

// Not by RegisterNatives, of which the JVM would warn on the application's standard output.
bool hook_call_sites(const CallSiteMethods& methods) {
  DeoptCapture& capture = *g_deopt_capture;
  const unwind::ProcessMemory memory = capture.sampler.memory();
  set_call_site_methods(methods);
  for (size_t i = 0; i < methods.size(); ++i) {
    const hotspot::MethodView view(memory, capture.sampler.vm, methods[i]);
    if (!view.valid() || !view.is_native()) return false;
    const Address place = capture.classes->place_of_native_function(methods[i]);
    const Address original = unwind::Reads(memory).word(place);
    if (!capture.libjvm.whole.contains(original)) return false;
    auto* hook = i == 0 ? on_set_target<0> : on_set_target<1>;
    capture.patches.set_target[i].apply(place, hook);
    if (capture.scan.is_on()) hook_wrapper(methods[i], original, reinterpret_cast<void*>(hook));
  }
  return true;
}

}  // namespace

CallSiteMethods find_call_site_methods(JNIEnv* jni) {
  constexpr const char* kNatives = "java/lang/invoke/MethodHandleNatives";
  const DeoptCapture& capture = *g_deopt_capture;
  // This initializes the class, which gives its native methods their functions.
  jclass natives = jni->FindClass(kNatives);
  jni->ExceptionClear();
  if (natives != nullptr) jni->DeleteLocalRef(natives);
  if (!capture.classes) return {};
  const unwind::ProcessMemory memory = capture.sampler.memory();
  const Address holder = capture.classes->find_class(memory, kNatives);
  return {capture.classes->find_method(memory, holder, "setCallSiteTargetNormal"),
          capture.classes->find_method(memory, holder, "setCallSiteTargetVolatile")};
}

std::vector<std::string> hook_invalidations(jvmtiEnv* jvmti, const CallSiteMethods& call_sites, int vm_tid) {
  DeoptCapture& capture = *g_deopt_capture;
  std::vector<std::string> failures;
  const Address flush = hotspot::kHasFlushStub ? find_flush_pointer() : 0;
  if (flush == 0 || !capture.layout.writes_over_entry) {
    capture.if_on([&](const DeoptView& view) { capture.scan.start(view, vm_tid); });
    if (!capture.scan.is_on()) failures.emplace_back("there is no memory to search for invalidated code");
  }
  if (flush != 0) g_flush.apply(flush, capture.sampler.vm.may_invalidate_by_word ? on_flush : on_flush_unless_of_word);
  if (!capture.scan.is_on()) watch_existing_nmethods();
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
  g_deopt_capture->scan.stop();
  g_flush.restore();
  for (auto& patch : g_deopt_capture->patches.set_target) patch.restore();
  g_deopt_capture->patches.redefine.restore();
  g_deopt_capture->patches.retransform.restore();
}

void on_class_added(jvmtiEnv* jvmti, jclass added) {
  report_with_class(InvalidationCause(false), "class_loading", jvmti, added);
}

}  // namespace hotseam::agent
