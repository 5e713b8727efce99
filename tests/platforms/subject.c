// The native half of Subject.java. It is in C, since musl's compiler has no C++. The scripts find lines by comment.
#include <jni.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

enum { kRounds = 1000000, kBlocks = 100, kBlockSize = 1 << 20 };

static volatile uint64_t g_sink;
static void* volatile g_block;

static inline __attribute__((always_inline)) uint64_t scramble(uint64_t value) {
  for (int i = 0; i < kRounds; ++i) value = (value ^ value >> 29) * 0x9e3779b97f4a7c15 + 1;  // line: hot
  return value;
}

static long cpu_millis(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

__attribute__((noinline)) static long spin(long millis) {
  const long start = cpu_millis();
  while (cpu_millis() - start < millis) g_sink = scramble(g_sink);  // line: spin
  return cpu_millis() - start;
}

static void* native_thread(void* millis) {
  *(long*)millis = spin(*(long*)millis);
  return NULL;
}

JNIEXPORT jlong JNICALL Java_Subject_spin(JNIEnv* env, jclass owner, jlong millis) {
  return spin(millis) + (env == NULL || owner == NULL);  // line: entry
}

JNIEXPORT jlong JNICALL Java_Subject_spinOnNativeThread(JNIEnv* env, jclass owner, jlong millis) {
  long spent = millis;
  pthread_t thread;
  if (pthread_create(&thread, NULL, native_thread, &spent) != 0 || pthread_join(thread, NULL) != 0) return 0;
  return spent + (env == NULL || owner == NULL);
}

JNIEXPORT jlong JNICALL Java_Subject_leak(JNIEnv* env, jclass owner) {
  for (int i = 0; i < 2 * kBlocks; ++i) {
    g_block = malloc(kBlockSize);
    if (i % 2 == 0) free(g_block);
  }
  return (jlong)kBlocks * kBlockSize + (env == NULL || owner == NULL);
}

JNIEXPORT void JNICALL Java_Subject_crash(JNIEnv* env, jclass owner, jlong address) {
  *(volatile int*)address = env == NULL || owner == NULL;  // line: crash
}
