// Native code that leaves a profiler little room: small stacks, blocked signals, handlers of its own, and calls that a
// signal would cut short. It is a JNI library for jtreg/sampling/Guests.java.
#include <alloca.h>
#include <jni.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <thread>
#include <utility>

#include "jtreg/native/spin.hpp"

namespace subject {

constexpr size_t kPage = 4096;
constexpr int64_t kWorkNs = 200'000'000;

[[gnu::noinline]] void work() {
  for (const int64_t end = own_cpu_ns() + kWorkNs; own_cpu_ns() < end;) spin(200'000);
}

std::atomic<bool> g_may_end{true};

// Leaves `room` bytes above `bottom` for work().
[[gnu::noinline]] void work_near(const char* bottom, size_t room) {
  const size_t size = static_cast<char*>(__builtin_frame_address(0)) - bottom - room;
  auto* taken = static_cast<volatile char*>(alloca(size));
  for (size_t i = 0; i < size; ++i) taken[i] = 1;
  do {
    work();
  } while (!g_may_end);
}

void* small_thread_main(void* room) {
  pthread_attr_t attributes;
  void* bottom = nullptr;
  size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  work_near(static_cast<char*>(bottom), reinterpret_cast<size_t>(room));
  return nullptr;
}

pthread_t start_small_thread(size_t room) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 16 * 1024);
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, small_thread_main, reinterpret_cast<void*>(room)) != 0) std::abort();
  return thread;
}

char* guarded_pages(size_t size) {
  auto* pages = static_cast<char*>(mmap(nullptr, kPage + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (mprotect(pages + kPage, size, PROT_READ | PROT_WRITE) != 0) std::abort();
  return pages + kPage;
}

char* g_fiber_stack;

void fiber_main() {
  work_near(g_fiber_stack, 512);
}

void block_all_signals() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
}

[[gnu::noinline]] void born_blocked() {
  work();
}

[[gnu::noinline]] void blocks_by_itself() {
  block_all_signals();
  work();
}

[[gnu::noinline]] void with_own_signal_stack() {
  const stack_t own{guarded_pages(2 * kPage), 0, 2 * kPage};
  sigaltstack(&own, nullptr);
  work();
  stack_t after{};
  sigaltstack(nullptr, &after);
  if (after.ss_sp != own.ss_sp || after.ss_flags != 0) std::abort();
}

struct sigaction g_before_us;
thread_local bool t_is_ours __attribute__((tls_model("initial-exec")));

// As a language runtime does: a fault on one of its threads is a crash, and any other goes to the earlier handler.
void on_fault(int signal, siginfo_t* info, void* context) {
  if (t_is_ours) _exit(70);
  g_before_us.sa_sigaction(signal, info, context);
}

// The kernel's own layout, as a program that has no C library uses it.
struct KernelAction {
  void (*handler)(int, siginfo_t*, void*);
  uint64_t flags;
  void* restorer;
  uint64_t mask;
};

void take_faults(bool by_c_library) {
  if (by_c_library) {
    sigaction(SIGSEGV, nullptr, &g_before_us);
    struct sigaction action = g_before_us;
    action.sa_sigaction = on_fault;
    action.sa_flags |= SA_ONSTACK;
    sigaction(SIGSEGV, &action, nullptr);
    sigaction(SIGSEGV, nullptr, &action);
    if (action.sa_sigaction != on_fault) std::abort();
    return;
  }
  KernelAction action{};
  syscall(SYS_rt_sigaction, SIGSEGV, nullptr, &action, sizeof action.mask);
  g_before_us.sa_sigaction = std::exchange(action.handler, on_fault);
  syscall(SYS_rt_sigaction, SIGSEGV, &action, nullptr, sizeof action.mask);
}

}  // namespace subject

// A walk from here reads through a wild pointer: odd_frames.S.
extern "C" void spin_with_garbage_frame_pointer(uint64_t garbage);

extern "C" {

JNIEXPORT void JNICALL Java_Guests_workOnSmallThread(JNIEnv*, jclass) {
  pthread_join(subject::start_small_thread(512), nullptr);
}

JNIEXPORT void JNICALL Java_Guests_startSmallThread(JNIEnv*, jclass, jint room) {
  subject::g_may_end = false;
  pthread_detach(subject::start_small_thread(room));
}

JNIEXPORT void JNICALL Java_Guests_workOnFiber(JNIEnv*, jclass) {
  ucontext_t here{};
  ucontext_t fiber{};
  getcontext(&fiber);
  fiber.uc_stack = {subject::g_fiber_stack = subject::guarded_pages(subject::kPage), 0, subject::kPage};
  fiber.uc_link = &here;
  makecontext(&fiber, subject::fiber_main, 0);
  swapcontext(&here, &fiber);
}

JNIEXPORT void JNICALL Java_Guests_workWithSignalsBlocked(JNIEnv*, jclass) {
  const uint64_t all = ~uint64_t{0};
  uint64_t before = 0;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
  std::thread blocked(subject::born_blocked);
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, nullptr, sizeof all);
  blocked.join();
  std::thread(subject::blocks_by_itself).join();
}

JNIEXPORT void JNICALL Java_Guests_workWithOwnSignalStack(JNIEnv*, jclass) {
  std::thread(subject::with_own_signal_stack).join();
}

JNIEXPORT void JNICALL Java_Guests_takeFaultsAndWork(JNIEnv*, jclass, jboolean by_c_library) {
  subject::take_faults(by_c_library != 0);
  std::thread([] {
    subject::t_is_ours = true;
    // On a signal stack of its own, a fault's frame must not overwrite the sample's.
    const stack_t own{subject::guarded_pages(8 * subject::kPage), 0, 8 * subject::kPage};
    sigaltstack(&own, nullptr);
    while (subject::own_cpu_ns() < subject::kWorkNs) spin_with_garbage_frame_pointer(0x10'0000'0000);
  }).join();
}

// Gives how many calls were cut short. Most of its time goes into entering them.
JNIEXPORT jint JNICALL Java_Guests_sleepAndWrite(JNIEnv*, jclass, jint rounds) {
  static std::array<char, 1 << 18> block;
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return -1;
  std::thread reader([&] {
    static decltype(block) sink;
    while (read(ends[0], sink.data(), sink.size()) > 0) {
    }
  });
  jint cut_short = 0;
  for (int i = 0; i < rounds; ++i) {
    const timespec nap{0, 1000};
    cut_short += nanosleep(&nap, nullptr) != 0 ? 1 : 0;
    if (i % 16 == 0) cut_short += write(ends[1], block.data(), block.size()) != sizeof block ? 1 : 0;
  }
  close(ends[1]);
  reader.join();
  close(ends[0]);
  return cut_short;
}

// Its frame is described by an expression, and so is copied for libunwind.
JNIEXPORT void JNICALL Java_Guests_workWithSecret(JNIEnv*, jclass) {
  const char* secret = std::getenv("SECRET");
  alignas(64) std::array<volatile char, 64> aligned{};
  const size_t size = std::strlen(secret);
  auto* copies = static_cast<volatile char*>(alloca(8 * size));
  for (size_t i = 0; i < 8 * size; ++i) copies[i] = secret[i % size];
  for (size_t i = 0; i < aligned.size(); ++i) aligned[i] = secret[i % size];
  uint64_t in_register = 0;
  std::memcpy(&in_register, secret, sizeof in_register);
  for (int i = 0; i < 400'000'000; ++i) asm volatile("" : "+r"(in_register));
}

}  // extern "C"
