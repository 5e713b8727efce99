// CPU time that is spent outside Java: in the kernel, and on a thread that the JVM never hears of.
#include <jni.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <ctime>

#include "jtreg/native/perf_access.hpp"
#include "jtreg/native/spin.hpp"

namespace subject {

// Its library is new, so only a scan finds it, up to 100 ms after its start.
void* native_thread_main(void*) {
  pthread_setname_np(pthread_self(), "native-worker");
  while (own_cpu_ns() < 400'000'000) spin(1'000'000);
  return nullptr;
}

// Like many of the JVM's own threads, it names itself after its first samples, and then rests for a long time.
void* resting_thread_main(void*) {
  while (own_cpu_ns() < 50'000'000) spin(1'000'000);
  pthread_setname_np(pthread_self(), "resting-worker");
  const timespec rest{3, 0};
  nanosleep(&rest, nullptr);
  while (own_cpu_ns() < 100'000'000) spin(1'000'000);
  return nullptr;
}

}  // namespace subject

extern "C" JNIEXPORT void JNICALL Java_hotseam_Natives_runRestingThread(JNIEnv*, jclass) {
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, subject::resting_thread_main, nullptr) == 0) pthread_join(thread, nullptr);
}

extern "C" JNIEXPORT void JNICALL Java_hotseam_Natives_runNativeThread(JNIEnv*, jclass) {
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, subject::native_thread_main, nullptr) == 0) pthread_join(thread, nullptr);
}

// Each mmap stays in the kernel for several intervals, so the signals of its samples merge into one.
extern "C" JNIEXPORT void JNICALL Java_hotseam_Natives_populateMemory(JNIEnv*, jclass) {
  // The size varies, or a round could fall in step with the interval and one of the calls never meet a sample.
  static uint32_t state = 1;
  state = state * 1664525 + 1013904223;
  const size_t size = size_t{8 + (state >> 28)} << 20;
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (memory != MAP_FAILED) munmap(memory, size);
}

extern "C" JNIEXPORT jboolean JNICALL Java_hotseam_Natives_mayOpenPerfEvent(JNIEnv*, jclass, jboolean kernel_time) {
  return may_open_perf_event(kernel_time);
}
