// Lets LayoutTest's subject say who may read its memory.
#include <jni.h>
#include <sys/prctl.h>
#include <unistd.h>

// Under Yama, this admits the test and the processes that it starts. Without Yama it fails, and is not needed.
extern "C" JNIEXPORT void Java_LayoutTest_allowTracing(JNIEnv*, jclass) {
  prctl(PR_SET_PTRACER, getppid(), 0, 0, 0);
}

extern "C" JNIEXPORT void Java_LayoutTest_forbidTracing(JNIEnv*, jclass) {
  prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
}
