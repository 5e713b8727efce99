// Enough of a JVM for the agent to attach to: a real libjvm that is never started, behind a JNI that finds nothing and
// a JVMTI that agrees to everything and lists nothing.
#pragma once

#include <dlfcn.h>
#include <jvmti.h>

#include <cstring>
#include <stdexcept>

namespace hotseam::test {

class IdleJvm {
 public:
  // The agent keeps its JVM to the end of the process.
  static IdleJvm& instance() {
    static IdleJvm jvm;
    return jvm;
  }

  JavaVM vm{&invocation_};
  JNIEnv jni{&native_};
  jvmtiEnv jvmti{&tool_};
  jvmtiEventCallbacks callbacks{};  // of the environment that hears of threads

 private:
  IdleJvm() {
    // Global, since the agent looks for the tables in the module that has GetEnv.
    void* libjvm = dlopen(HOTSEAM_LIBJVM, RTLD_NOW | RTLD_GLOBAL);
    if (libjvm == nullptr) throw std::runtime_error(dlerror());
    fill_with_zero_functions(native_);
    fill_with_zero_functions(tool_);
    invocation_.GetEnv = [](JavaVM*, void** environment, jint version) {
      *environment = version == JNI_VERSION_1_6 ? static_cast<void*>(&instance().jni) : &instance().jvmti;
      return JNI_OK;
    };
    // It is never called: the agent finds libjvm by it.
    tool_.GetPhase = reinterpret_cast<decltype(tool_.GetPhase)>(dlsym(libjvm, "JNI_CreateJavaVM"));
    tool_.GetCurrentThread = [](jvmtiEnv*, jthread*) { return JVMTI_ERROR_WRONG_PHASE; };
    tool_.GetThreadInfo = [](jvmtiEnv*, jthread, jvmtiThreadInfo* info) {
      info->name = const_cast<char*>("a thread with a long name");
      return JVMTI_ERROR_NONE;
    };
    tool_.SetEventCallbacks = [](jvmtiEnv*, const jvmtiEventCallbacks* given, jint) {
      if (given->ThreadStart != nullptr) instance().callbacks = *given;
      return JVMTI_ERROR_NONE;
    };
  }

  // It stands in for functions of every type, so it must not tell UBSan its own.
  __attribute__((no_sanitize("undefined"))) static long give_zero() { return 0; }

  template <class Table>
  static void fill_with_zero_functions(Table& table) {
    long (*const zero)() = give_zero;
    for (size_t at = 0; at < sizeof table; at += sizeof zero) {
      std::memcpy(reinterpret_cast<char*>(&table) + at, &zero, sizeof zero);
    }
  }

  JNIInvokeInterface_ invocation_{};
  JNINativeInterface_ native_{};
  jvmtiInterface_1_ tool_{};
};

}  // namespace hotseam::test
