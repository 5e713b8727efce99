// A JNI library that loads and unloads plugins by itself, for stress/PluginTest.
#include <dlfcn.h>
#include <jni.h>

#include <cstdint>

#include "jtreg/native/loaded_plugin.hpp"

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
  const auto [library, work] = subject::load_plugin(env, path, function);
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
