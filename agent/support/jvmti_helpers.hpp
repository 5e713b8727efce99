#pragma once

#include <jvmti.h>

#include <memory>
#include <span>

namespace hotseam::agent {

// Frees what JVMTI allocated.
struct JvmtiDeleter {
  jvmtiEnv* jvmti;
  void operator()(void* memory) const { jvmti->Deallocate(static_cast<unsigned char*>(memory)); }
};
template <class T>
using JvmtiPtr = std::unique_ptr<T, JvmtiDeleter>;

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
