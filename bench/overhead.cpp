// The native half of bench/Overhead.java.
#include <jni.h>
#include <sys/mman.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <ctime>

// The JVM's own figure moves in steps of 10 ms.
extern "C" JNIEXPORT jlong JNICALL Java_Overhead_processCpuNanos(JNIEnv*, jclass) {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

// Each block of 16 to 1039 bytes replaces one of the last 1024.
extern "C" JNIEXPORT void JNICALL Java_Overhead_replaceBlocks(JNIEnv*, jclass, jint count) {
  static std::array<void*, 1024> blocks;
  static uint64_t random = 1;
  for (jint i = 0; i < count; ++i) {
    random = random * 6364136223846793005 + 1;
    void*& block = blocks[random >> 54];
    free(block);
    block = malloc(16 + (random >> 32) % 1024);
  }
}

extern "C" JNIEXPORT jboolean JNICALL Java_Overhead_touchNewPages(JNIEnv*, jclass, jint count) {
  constexpr size_t kPage = 4096;
  const size_t size = count * kPage;
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return JNI_FALSE;
  madvise(pages, size, MADV_NOHUGEPAGE);
  for (size_t at = 0; at < size; at += kPage) static_cast<volatile char*>(pages)[at] = 1;
  return munmap(pages, size) == 0;
}
