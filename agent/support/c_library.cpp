#include "agent/support/c_library.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/auxv.h>

#include <initializer_list>

// A libstdc++ for an old glibc locks no mutex unless this name exists, and musl lacks it. This one is not exported.
extern "C" int __pthread_key_create(pthread_key_t* key,
                                    void (*destroy)(void*)) {  // NOLINT(bugprone-reserved-identifier)
  return pthread_key_create(key, destroy);
}

#ifdef __aarch64__
// libgcc asks by this name whether the processor has atomic instructions. This one is not exported.
extern "C" unsigned long __getauxval(unsigned long type) {  // NOLINT(bugprone-reserved-identifier)
  return getauxval(type);
}
#endif

namespace hotseam::agent {

void run_in_forked_children(void (*function)()) {
  // glibc's takes a fourth argument, which musl's ignores.
  for (const char* name : {"__register_atfork", "pthread_atfork"}) {
    auto* add = reinterpret_cast<int (*)(void (*)(), void (*)(), void (*)(), void*)>(dlsym(RTLD_DEFAULT, name));
    if (add != nullptr && add(nullptr, nullptr, function, nullptr) == 0) return;
  }
}

}  // namespace hotseam::agent
