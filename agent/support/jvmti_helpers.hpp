#pragma once

#include <jvmti.h>

#include <memory>
#include <span>
#include <string_view>

namespace hotseam::agent {

// Frees what JVMTI allocated.
struct JvmtiDeleter {
  jvmtiEnv* jvmti;
  void operator()(void* memory) const { jvmti->Deallocate(static_cast<unsigned char*>(memory)); }
};
template <class T>
using JvmtiPtr = std::unique_ptr<T, JvmtiDeleter>;

// A global reference, or null with no exception left.
inline jclass kept_class(JNIEnv* jni, jclass local) {
  jni->ExceptionClear();
  if (local == nullptr) return nullptr;
  auto* global = static_cast<jclass>(jni->NewGlobalRef(local));
  jni->DeleteLocalRef(local);
  return global;
}

// Calls visit(type, name) for each class that is loaded, but for arrays. The name has slashes. The reference is deleted
// unless that gives true.
template <class Visitor>
void for_each_loaded_class(jvmtiEnv* jvmti, JNIEnv* jni, Visitor visit) {
  jint count = 0;
  jclass* all = nullptr;
  if (jvmti->GetLoadedClasses(&count, &all) != JVMTI_ERROR_NONE) return;
  const JvmtiPtr<jclass> classes(all, {jvmti});
  if (jni->EnsureLocalCapacity(count + 16) != JNI_OK) jni->ExceptionClear();
  for (jclass type : std::span(all, count)) {
    char* text = nullptr;
    jvmti->GetClassSignature(type, &text, nullptr);
    const JvmtiPtr<char> owned(text, {jvmti});
    const std::string_view signature = text != nullptr ? text : "";
    if (!signature.starts_with('L') || !visit(type, signature.substr(1, signature.size() - 2)))
      jni->DeleteLocalRef(type);
  }
}

inline JNINativeMethod native_method(const char* name, const char* signature, auto* function) {
  return {const_cast<char*>(name), const_cast<char*>(signature), reinterpret_cast<void*>(function)};
}

// Calls visit(thread) for each platform thread of the JVM.
template <class Visitor>
void for_each_java_thread(jvmtiEnv* jvmti, JNIEnv* jni, Visitor visit) {
  jint count = 0;
  jthread* all = nullptr;
  if (jvmti->GetAllThreads(&count, &all) != JVMTI_ERROR_NONE) return;
  const JvmtiPtr<jthread> threads(all, {jvmti});
  // -Xcheck:jni warns of more references than were asked for.
  if (jni->EnsureLocalCapacity(count + 16) != JNI_OK) jni->ExceptionClear();
  for (jthread thread : std::span(all, count)) {
    visit(thread);
    jni->DeleteLocalRef(thread);
  }
}

}  // namespace hotseam::agent
