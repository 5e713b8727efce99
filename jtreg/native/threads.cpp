// CPU time that is spent outside Java: in the kernel, and on a thread that the JVM never hears of.
#include <jni.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

#include "jtreg/native/spin.hpp"

namespace subject {

// Its library is new, so only a scan finds it, up to 100 ms after its start.
void* native_thread_main(void*) {
  pthread_setname_np(pthread_self(), "native-worker");
  for (timespec used{}; used.tv_sec == 0 && used.tv_nsec < 400'000'000; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used)) {
    spin(1'000'000);
  }
  return nullptr;
}

}  // namespace subject

extern "C" JNIEXPORT void JNICALL Java_hotseam_Natives_runNativeThread(JNIEnv*, jclass) {
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, subject::native_thread_main, nullptr) == 0) pthread_join(thread, nullptr);
}

// Each mmap stays in the kernel for several intervals, so the signals of its samples merge into one.
extern "C" JNIEXPORT void JNICALL Java_hotseam_Natives_populateMemory(JNIEnv*, jclass) {
  constexpr size_t kSize = 16 << 20;
  void* memory = mmap(nullptr, kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (memory != MAP_FAILED) munmap(memory, kSize);
}

extern "C" JNIEXPORT jboolean JNICALL Java_hotseam_Natives_mayOpenPerfEvent(JNIEnv*, jclass, jboolean kernel_time) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_CPU_CLOCK;
  event.exclude_kernel = !kernel_time;
  const auto fd = static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, 0));
  return fd >= 0 && close(fd) == 0;
}
