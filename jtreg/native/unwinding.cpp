// Native stacks that are hard to walk, and some that cannot be walked.
#include <alloca.h>
#include <dlfcn.h>
#include <jni.h>
#include <sys/mman.h>

#include <csignal>
#include <ctime>

#include "jtreg/native/loaded_plugin.hpp"
#include "jtreg/native/spin.hpp"

// In the processor's odd_frames.S.
extern "C" {
void call_with_computed_cfa(void (*function)());
void spin_with_garbage_frame_pointer(uint64_t garbage);
void spin_with_wrong_cfi();
void spin_without_cfi();
void spin_with_alignment_check();
void spin_on_stack(void* stack_pointer);
}

namespace subject {

[[gnu::noinline]] void leaf() {
  spin(1'000'000);
}

[[gnu::noinline]] void on_signal(int) {
  // So that hardly a tick falls in the signal's delivery, where the stack has no leaf.
  for (int i = 0; i < 100; ++i) leaf();
}

// With both an over-aligned local and alloca, GCC describes the CFA by a DWARF expression.
[[gnu::noinline]] void realigned(size_t size) {
  alignas(128) char aligned[128];
  asm volatile("" : : "r"(aligned), "r"(alloca(size)) : "memory");
  leaf();
}

uint64_t next_garbage() {
  static uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return state >> (state >> 59);
}

// The top of a stack that is no thread's, and ends at a page that cannot be read.
uint64_t* foreign_stack_top() {
  constexpr size_t kSize = 1 << 20;
  auto* base = static_cast<char*>(mmap(nullptr, kSize + 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(base, kSize, PROT_READ | PROT_WRITE);
  return reinterpret_cast<uint64_t*>(base + kSize);
}

}  // namespace subject

extern "C" {

JNIEXPORT void JNICALL Java_hotseam_Natives_readClock(JNIEnv*, jclass) {
  timespec now{};
  for (int i = 0; i < 20'000; ++i) clock_gettime(CLOCK_MONOTONIC, &now);
}

JNIEXPORT void JNICALL Java_hotseam_Natives_workInSignalHandler(JNIEnv*, jclass) {
  std::signal(SIGUSR1, subject::on_signal);
  std::raise(SIGUSR1);
}

JNIEXPORT void JNICALL Java_hotseam_Natives_workInRealignedFrame(JNIEnv*, jclass, jint size) {
  subject::realigned(size);
}

JNIEXPORT void JNICALL Java_hotseam_Natives_workBelowComputedCfa(JNIEnv*, jclass) {
  call_with_computed_cfa(subject::leaf);
}

// Loads the library, runs its function for 100 ms of CPU time and unloads it. Returns where the function was, or 0.
JNIEXPORT jlong JNICALL Java_hotseam_Natives_runPlugin(JNIEnv* env, jclass, jstring path, jstring function) {
  const auto [library, work] = subject::load_plugin(env, path, function);
  if (work == nullptr) return 0;

  const int64_t end = subject::own_cpu_ns() + 100'000'000;
  while (subject::own_cpu_ns() < end) reinterpret_cast<int (*)()>(work)();
  dlclose(library);
  return reinterpret_cast<jlong>(work);
}

JNIEXPORT void JNICALL Java_hotseam_Natives_spinWithGarbageFramePointer(JNIEnv*, jclass) {
  spin_with_garbage_frame_pointer(subject::next_garbage());
}

JNIEXPORT void JNICALL Java_hotseam_Natives_spinWithWrongCfi(JNIEnv*, jclass) {
  spin_with_wrong_cfi();
}

JNIEXPORT void JNICALL Java_hotseam_Natives_spinWithoutCfi(JNIEnv*, jclass) {
  spin_without_cfi();
}

JNIEXPORT void JNICALL Java_hotseam_Natives_spinWithAlignmentCheck(JNIEnv*, jclass) {
  spin_with_alignment_check();
}

JNIEXPORT void JNICALL Java_hotseam_Natives_spinOnGarbageStack(JNIEnv*, jclass) {
  static uint64_t* const top = subject::foreign_stack_top();
  for (int i = 1; i <= 8; ++i) top[-i] = subject::next_garbage() | 0x1000;
  spin_on_stack(top - subject::next_garbage() % 9);
}

}  // extern "C"
