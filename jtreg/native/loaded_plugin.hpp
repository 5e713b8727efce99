#pragma once

#include <dlfcn.h>
#include <jni.h>

namespace subject {

struct LoadedPlugin {
  void* library;
  void* work;  // null if the library or its function is missing
};

inline LoadedPlugin load_plugin(JNIEnv* env, jstring path, jstring function) {
  const char* path_text = env->GetStringUTFChars(path, nullptr);
  const char* function_text = env->GetStringUTFChars(function, nullptr);
  void* library = dlopen(path_text, RTLD_NOW);
  void* work = library == nullptr ? nullptr : dlsym(library, function_text);
  env->ReleaseStringUTFChars(path, path_text);
  env->ReleaseStringUTFChars(function, function_text);
  return {library, work};
}

}  // namespace subject
