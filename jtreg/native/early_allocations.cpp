// Allocates as early as a library can.
#include <jni.h>

#include <cstdlib>

namespace subject {

void* volatile g_kept;

[[gnu::constructor]] void in_constructor() {
  g_kept = malloc(2001);
}

}  // namespace subject

extern "C" JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM*, void*) {
  subject::g_kept = calloc(1, 2002);
  return JNI_VERSION_1_6;
}

extern "C" JNIEXPORT void JNICALL Java_Allocations_firstCall(JNIEnv*, jclass) {
  subject::g_kept = aligned_alloc(16, 2048);
}
