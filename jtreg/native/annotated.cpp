// Faults three calls deep, with no frame pointers. AnnotateTest finds the lines by their comments.
#include <jni.h>

namespace ledger {

[[gnu::always_inline]] inline void store(volatile jint* cell, jint value) {
  *cell = value;  // line: store
}

[[gnu::noinline]] jint post(jint* cell, jint value) {
  store(cell, value * 3);  // line: post
  return value + 1;
}

[[gnu::always_inline]] inline jint carry(jint* cell, jint value) {
  return post(cell, value + 2) * 5;  // line: carry
}

[[gnu::noinline]] jint settle(jint* cell, jint value) {
  return carry(cell, value) + 7;  // line: settle
}

}  // namespace ledger

extern "C" JNIEXPORT jint JNICALL Java_AnnotateTest_00024Subject_write(JNIEnv*, jclass, jlong address, jint value) {
  return ledger::settle(reinterpret_cast<jint*>(address), value) + 1;  // line: entry
}
