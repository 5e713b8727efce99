#include "agent/events/span/span_helper.hpp"

#include "agent/bytecode/timed_class.hpp"
#include "agent/events/object_sample.hpp"
#include "agent/events/span/span_capture.hpp"
#include "agent/events/span/wakers.hpp"
#include "agent/support/jvmti_helpers.hpp"
#include "agent/support/run_catching.hpp"
#include "hotspot/heap/jdk_classes.hpp"
#include "hotspot/threads/thread_layout_reader.hpp"

namespace hotseam::agent {
namespace {

struct SpanHelper {
  jclass type;
  bool has_natives;
  jclass unsafe;
  void (*original_unpark)(JNIEnv*, jobject unsafe, jobject thread);
  bool is_unpark_hooked;
};
constinit SpanHelper g_span_helper{};

jlong JNICALL on_enter(JNIEnv* jni, jclass /*helper*/, jint name, jobject thread, jlong virtual_id) {
  const Caller caller{jni, thread, static_cast<uint64_t>(virtual_id)};
  return static_cast<jlong>(SpanCapture::existing()->enter(caller, static_cast<uint32_t>(name) % kMostSpanNames));
}

void JNICALL on_exit(JNIEnv* jni, jclass /*helper*/, jlong token, jint name, jlong virtual_id) {
  const Caller caller{jni, nullptr, static_cast<uint64_t>(virtual_id)};
  SpanCapture::existing()->exit(caller, static_cast<uint32_t>(name) % kMostSpanNames, token);
}

[[gnu::noinline]] void note_unpark(JNIEnv* jni, jobject thread) {
  const unwind::Address java_thread = hotspot::java_thread_of(jni, thread);
  if (Wakers::instance().may_expect(java_thread)) run_catching([&] { Wakers::instance().on_unpark(java_thread); });
}

void JNICALL on_unpark(JNIEnv* jni, jobject unsafe, jobject thread) {
  if (thread != nullptr && Wakers::instance().expects_any()) note_unpark(jni, thread);
  g_span_helper.original_unpark(jni, unsafe, thread);
}

// The JVM warns on the application's standard output unless the caller is one of the JDK's own classes.
void JNICALL register_span_natives(JNIEnv* jni, jclass helper) {
  const std::array own{native_method("entered", "(ILjava/lang/Thread;J)J", on_enter),
                       native_method("exited", "(JIJ)V", on_exit)};
  g_span_helper.has_natives = jni->RegisterNatives(helper, own.data(), own.size()) == JNI_OK;
  if (!g_span_helper.has_natives || g_span_helper.original_unpark == nullptr) return;
  const JNINativeMethod unpark = native_method("unpark", "(Ljava/lang/Object;)V", on_unpark);
  g_span_helper.is_unpark_hooked = jni->RegisterNatives(g_span_helper.unsafe, &unpark, 1) == JNI_OK;
}

void find_unpark(JNIEnv* jni, const hotspot::JdkClasses& classes, const unwind::ProcessMemory& memory) {
  for (const char* name : {"jdk/internal/misc/Unsafe", "sun/misc/Unsafe"}) {
    g_span_helper.unsafe = kept_class(jni, jni->FindClass(name));
    if (g_span_helper.unsafe == nullptr) continue;
    const unwind::Address method = classes.find_method(memory, classes.find_class(memory, name), "unpark");
    g_span_helper.original_unpark = reinterpret_cast<decltype(SpanHelper::original_unpark)>(
        unwind::read_word(memory, classes.place_of_native_function(method)).value_or(0));
    return;
  }
}

}  // namespace

Status define_span_helper(JNIEnv* jni, const SourceContext& context) {
  const Error refused{"this JVM refuses the agent's helper class"};
  if (g_span_helper.type != nullptr) return g_span_helper.has_natives ? Status(kOk) : refused;
  const Result<hotspot::JdkClasses> classes = hotspot::JdkClasses::of(context.structs, context.sampler.vm);
  if (!classes) return classes.error();
  const unwind::ProcessMemory memory = context.sampler.memory();
  Wakers::instance();
  find_unpark(jni, *classes, memory);
  const std::string_view file = kSpanHelperClassFile;
  jclass helper = g_span_helper.type = kept_class(
      jni, jni->DefineClass(kSpanHelperClass, nullptr, reinterpret_cast<const jbyte*>(file.data()), file.size()));
  // Asking for a method links the class, which gives its native methods their first function.
  jmethodID relay = helper != nullptr ? jni->GetStaticMethodID(helper, "relay", "()V") : nullptr;
  if (relay != nullptr && classes->bind(memory, classes->find_class(memory, kSpanHelperClass), "inside",
                                        reinterpret_cast<void*>(register_span_natives), libjvm_of(context.vm))) {
    jni->CallStaticVoidMethod(helper, relay);
  }
  jni->ExceptionClear();
  return g_span_helper.has_natives ? Status(kOk) : refused;
}

bool is_unpark_hooked() {
  return g_span_helper.is_unpark_hooked;
}

}  // namespace hotseam::agent
