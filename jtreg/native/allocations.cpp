// Allocates and leaks known amounts. NativeMemoryTest has the same figures, and finds the lines by their comments.
#include <dlfcn.h>
#include <jni.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <thread>

namespace subject {

std::atomic<void*> g_last_block;

// Or the compiler would do without the allocation.
[[gnu::always_inline]] inline void* used(void* block) {
  g_last_block.store(block, std::memory_order_relaxed);
  asm volatile("" : "+r"(block)::"memory");
  return block;
}

[[gnu::always_inline]] inline void* make_record(size_t size) {
  return used(malloc(size));  // line: record
}

[[gnu::always_inline]] inline void* make_array(size_t size) {
  return used(new char[size]);  // line: array
}

// Small and large blocks in a fixed rhythm, which a sampler with fixed gaps or fixed weights would get wrong.
[[gnu::noinline]] void churn(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    for (int i = 0; i < 16; ++i) free(make_record(64));  // line: small
    delete[] static_cast<char*>(make_array(1024));       // line: medium
    if (round % 8 == 0) free(used(calloc(4, 4096)));     // line: large
    used(malloc(1000));                                  // line: leak
  }
}

[[gnu::noinline]] bool call_each() {
  void* aligned = nullptr;
  if (posix_memalign(&aligned, 64, 1005) != 0) return false;
  const std::array blocks{
      malloc(1001), calloc(2, 501),          realloc(used(nullptr), 1003), reallocarray(nullptr, 4, 251),
      aligned,      aligned_alloc(64, 1024), memalign(64, 1007),           valloc(1008)};
  for (void* block : blocks) free(used(block));
  return true;
}

[[gnu::noinline]] void copy_text() {
  used(strdup("eleven long"));
}

// Of all that it asks for, only 300 and 200000 bytes stay.
[[gnu::noinline]] bool resize() {
  const auto too_much = reinterpret_cast<size_t>(used(reinterpret_cast<void*>(SIZE_MAX / 2)));
  errno = 0;
  const bool fails = used(realloc(used(malloc(300)), too_much)) == nullptr && errno == ENOMEM;
  const bool overflows = used(reallocarray(nullptr, too_much, 4)) == nullptr;
  used(realloc(used(malloc(50)), 200'000));
  return fails && overflows;
}

// Bound when the library is loaded, which may be before the run.
void (*volatile g_release)(void*) = free;

[[gnu::noinline]] void free_by_pointer() {
  g_release(malloc(777));
}

// Enough to fill the ring many times, if the child were to sample.
[[gnu::noinline]] bool allocate_in_child() {
  const pid_t child = fork();
  if (child == 0) {
    for (int i = 0; i < 100'000; ++i) free(used(malloc(100)));
    _exit(7);
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 7;
}

[[gnu::noinline]] void short_task() {
  for (int i = 0; i < 160; ++i) free(used(malloc(64)));
}

[[gnu::noinline]] void small_among_huge(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    for (int i = 0; i < 256; ++i) free(used(malloc(64)));  // line: among huge
    free(used(malloc(1 << 20)));                           // line: huge
  }
}

[[gnu::noinline]] void on_little_stack() {
  used(realloc(used(malloc(3001)), 3002));
  free(used(calloc(1, 3003)));
}

// Runs it on a fiber, and gives the bytes of stack that it touched.
size_t stack_touched() {
  constexpr char kUntouched = 0x5a;
  alignas(16) static std::array<char, 32768> stack;
  stack.fill(kUntouched);
  ucontext_t caller;
  ucontext_t fiber;
  getcontext(&fiber);
  fiber.uc_stack = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  fiber.uc_link = &caller;
  // Or a signal's frame might be counted.
  sigfillset(&fiber.uc_sigmask);
  makecontext(&fiber, on_little_stack, 0);
  swapcontext(&caller, &fiber);
  return stack.end() - std::find_if(stack.begin(), stack.end(), [](char byte) { return byte != kUntouched; });
}

// Leaves 1.5 KB of the thread's stack.
void* use_most_of_stack(void* /*unused*/) {
  constexpr size_t kLeft = 1536;
  pthread_attr_t attributes;
  void* lowest = nullptr;
  size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  used(__builtin_alloca(static_cast<char*>(__builtin_frame_address(0)) - static_cast<char*>(lowest) - kLeft));
  on_little_stack();
  return used(nullptr);
}

bool is_in_libc(void* function) {
  Dl_info info{};
  return dladdr(function, &info) != 0 && strstr(info.dli_fname, "/libc.so") != nullptr;
}

}  // namespace subject

// Half of the rounds run on a native thread that blocks every signal.
extern "C" JNIEXPORT void JNICALL Java_Allocations_churn(JNIEnv*, jclass, jint rounds) {
  std::thread other([rounds] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    subject::churn(rounds / 2);
  });
  subject::churn(rounds / 2);  // line: churn
  other.join();
}

extern "C" JNIEXPORT jboolean JNICALL Java_Allocations_callEach(JNIEnv*, jclass) {
  subject::copy_text();
  subject::free_by_pointer();
  return subject::call_each() && subject::resize() && subject::allocate_in_child();
}

extern "C" JNIEXPORT void JNICALL Java_Allocations_mix(JNIEnv*, jclass, jint rounds) {
  for (int round = 0; round < rounds; ++round) std::thread(subject::short_task).join();
  subject::small_among_huge(rounds);
}

// The fiber's first run binds the imports, which takes much stack.
extern "C" JNIEXPORT jint JNICALL Java_Allocations_useLittleStack(JNIEnv*, jclass) {
  subject::stack_touched();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 16384);
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, subject::use_most_of_stack, nullptr) == 0) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return static_cast<jint>(subject::stack_touched());
}

extern "C" JNIEXPORT jboolean JNICALL Java_Allocations_isHooked(JNIEnv*, jclass) {
  return !subject::is_in_libc(reinterpret_cast<void*>(subject::g_release)) ||
         !subject::is_in_libc(reinterpret_cast<void*>(malloc)) || !subject::is_in_libc(dlsym(RTLD_DEFAULT, "calloc"));
}
