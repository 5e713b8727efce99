// C++ between two Java frames, and C++ on top of them. MixedStackTest finds the lines by their comments.
#include <jni.h>

#include <cstdint>

namespace subject {

[[gnu::always_inline]] inline jlong call_java(JNIEnv* env, jclass owner, jlong value) {
  jmethodID callback = env->GetStaticMethodID(owner, "callback", "(J)J");
  const jlong result = env->CallStaticLongMethod(owner, callback, value);  // line: upcall
  return env->ExceptionCheck() ? 0 : result;
}

[[gnu::noinline]] jlong relay(JNIEnv* env, jclass owner, jlong value) {
  return call_java(env, owner, value + 1) + 1;  // line: relay
}

[[gnu::always_inline]] inline jlong prepare(JNIEnv* env, jclass owner, jlong value) {
  return relay(env, owner, value * 3) + 1;  // line: prepare
}

[[gnu::always_inline]] inline uint64_t scramble(uint64_t value) {
  for (int i = 0; i < 1'000'000; ++i) value = (value ^ value >> 29) * 0x9e3779b97f4a7c15 + 1;  // line: hot
  return value;
}

[[gnu::always_inline]] inline uint64_t digest(uint64_t value) {
  return scramble(value + 7) ^ value;  // line: digest
}

}  // namespace subject

extern "C" JNIEXPORT jlong JNICALL Java_hotseam_Natives_descend(JNIEnv* env, jclass, jclass owner, jlong value) {
  return subject::prepare(env, owner, value) + 1;  // line: descend
}

extern "C" JNIEXPORT jlong JNICALL Java_hotseam_Natives_hash(JNIEnv*, jclass, jlong value) {
  return static_cast<jlong>(subject::digest(value));  // line: hash
}
