// A JNI library that loads and unloads plugins by itself, for stress/PluginTest.
#include <dlfcn.h>
#include <jni.h>

#include <cstdint>

namespace {

uintptr_t g_last_address;
jlong g_loads_at_last_address;

[[gnu::noinline]] int call_plugin(void* function) {
  return reinterpret_cast<int (*)()>(function)();
}

}  // namespace

extern "C" {

// What the function gives, or -1.
JNIEXPORT jint JNICALL Java_PluginTest_loadCallUnload(JNIEnv* env, jclass, jstring path, jstring function) {
  const char* path_text = env->GetStringUTFChars(path, nullptr);
  const char* function_text = env->GetStringUTFChars(function, nullptr);
  void* library = dlopen(path_text, RTLD_NOW);
  void* work = library == nullptr ? nullptr : dlsym(library, function_text);
  env->ReleaseStringUTFChars(path, path_text);
  env->ReleaseStringUTFChars(function, function_text);
  if (work == nullptr) return -1;

  const auto address = reinterpret_cast<uintptr_t>(work);
  if (address == g_last_address) ++g_loads_at_last_address;
  g_last_address = address;
  const int result = call_plugin(work);
  return dlclose(library) == 0 ? result : -1;
}

JNIEXPORT jlong JNICALL Java_PluginTest_loadsAtLastAddress(JNIEnv*, jclass) {
  return g_loads_at_last_address;
}
}
