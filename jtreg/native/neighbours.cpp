// What other native code does in a JVM that is profiled: signals, processes, exceptions and exit. It is a JNI library
// for jtreg/stress/Neighbours.java, and also an agent, to act before the profiler is loaded or the JVM has started.
#include <jni.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>

#include "jtreg/native/spin.hpp"

namespace subject {

constexpr int kExitStatus = 42;

std::atomic<int> g_own_ticks;
std::atomic<int> g_stray_signals;

void count_signal(int /*signal*/, siginfo_t* info, void* /*context*/) {
  ++(info->si_code == SI_KERNEL ? g_own_ticks : g_stray_signals);
}

void count_signals(int signal) {
  struct sigaction action {};
  action.sa_sigaction = count_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

void set_profiling_timer(suseconds_t period) {
  const itimerval times{{0, period}, {0, period}};
  setitimer(ITIMER_PROF, &times, nullptr);
}

void start_own_profiler() {
  count_signals(SIGPROF);
  set_profiling_timer(4000);
}

void exit_on_new_thread(useconds_t delay) {
  std::thread([delay] {
    usleep(delay);
    std::exit(kExitStatus);
  }).detach();
}

struct Cleanup {
  int64_t& count;
  ~Cleanup() { ++count; }
};

[[gnu::noinline]] void throw_from(int depth, int64_t& cleanups) {
  const Cleanup cleanup{cleanups};
  if (depth == 1) throw std::runtime_error("a text that is too long to be kept inline");
  if (depth > 1) throw_from(depth - 1, cleanups);
}

void* leave_by_unwinding(void* cleanups) {
  [[maybe_unused]] const Cleanup cleanup{*static_cast<int64_t*>(cleanups)};
  pthread_exit(nullptr);
}

std::string text_of(JNIEnv* env, jstring string) {
  const char* characters = env->GetStringUTFChars(string, nullptr);
  std::string text = characters;
  env->ReleaseStringUTFChars(string, characters);
  return text;
}

}  // namespace subject

extern "C" {

// The options: "sigprof", "nodestructors" and "exit=MICROSECONDS".
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM*, char* options, void*) {
  const std::string text = options;
  if (text.find("sigprof") != std::string::npos) subject::start_own_profiler();
  // exit runs libjvm's static destructors under its running threads, which may crash a JVM with no profiler too.
  // Whatever is registered after this runs first.
  if (text.find("nodestructors") != std::string::npos) on_exit([](int status, void*) { _exit(status); }, nullptr);
  if (const size_t at = text.find("exit="); at != std::string::npos) {
    subject::exit_on_new_thread(std::stoi(text.substr(at + 5)));
  }
  return JNI_OK;
}

JNIEXPORT void JNICALL Java_Neighbours_startOwnProfiler(JNIEnv*, jclass) {
  subject::start_own_profiler();
}

// From here on SIGPROF kills. Ignoring it first discards a last tick.
JNIEXPORT void JNICALL Java_Neighbours_stopOwnProfiler(JNIEnv*, jclass) {
  subject::set_profiling_timer(0);
  std::signal(SIGPROF, SIG_IGN);
  std::signal(SIGPROF, SIG_DFL);
}

JNIEXPORT void JNICALL Java_Neighbours_takeSigurg(JNIEnv*, jclass) {
  subject::count_signals(SIGURG);
}

// It copies the kernel's record of a handler from another signal.
JNIEXPORT void JNICALL Java_Neighbours_takeSigurgBySystemCall(JNIEnv*, jclass) {
  subject::count_signals(SIGWINCH);
  std::array<uint64_t, 4> action{};
  syscall(SYS_rt_sigaction, SIGWINCH, nullptr, action.data(), sizeof(uint64_t));
  syscall(SYS_rt_sigaction, SIGURG, action.data(), nullptr, sizeof(uint64_t));
}

JNIEXPORT jint JNICALL Java_Neighbours_ownTicks(JNIEnv*, jclass) {
  return subject::g_own_ticks;
}

JNIEXPORT jint JNICALL Java_Neighbours_straySignals(JNIEnv*, jclass) {
  return subject::g_stray_signals;
}

JNIEXPORT void JNICALL Java_Neighbours_blockUntilPending(JNIEnv*, jclass) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGURG);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  while (sigpending(&signals) == 0 && sigismember(&signals, SIGURG) == 0) subject::spin(100'000);
}

JNIEXPORT void JNICALL Java_Neighbours_unblock(JNIEnv*, jclass) {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

JNIEXPORT void JNICALL Java_Neighbours_exec(JNIEnv* env, jclass, jstring script) {
  execl("/bin/sh", "sh", "-c", subject::text_of(env, script).c_str(), nullptr);
}

JNIEXPORT jint JNICALL Java_Neighbours_system(JNIEnv* env, jclass, jstring script) {
  return std::system(subject::text_of(env, script).c_str());
}

// The child allocates and starts a thread, in a copy of whatever state the profiler's hooks were in.
JNIEXPORT jint JNICALL Java_Neighbours_forkAndWork(JNIEnv*, jclass, jint status) {
  const pid_t child = fork();
  if (child == 0) {
    std::string block(1 << 18, static_cast<char>(status));
    std::thread([] { subject::spin(500'000); }).join();
    _exit(block.back());
  }
  int ending = -1;
  return waitpid(child, &ending, 0) == child && WIFEXITED(ending) ? WEXITSTATUS(ending) : -1;
}

// Gives the number of destructors and handlers that ran: depth + 3.
JNIEXPORT jlong JNICALL Java_Neighbours_throwAndCatch(JNIEnv*, jclass, jint depth) {
  int64_t count = 0;
  try {
    try {
      subject::throw_from(depth, count);
    } catch (...) {
      ++count;
      throw;
    }
  } catch (const std::runtime_error&) {
    ++count;
  }
  try {
    void* volatile block = operator new (size_t{1} << 60);
    operator delete(block);
  } catch (const std::bad_alloc&) {
    ++count;
  }
  return count;
}

JNIEXPORT jlong JNICALL Java_Neighbours_unwindThread(JNIEnv*, jclass) {
  int64_t cleanups = 0;
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, subject::leave_by_unwinding, &cleanups) == 0) pthread_join(thread, nullptr);
  return cleanups;
}

JNIEXPORT void JNICALL Java_Neighbours_exit(JNIEnv*, jclass) {
  std::exit(subject::kExitStatus);
}

JNIEXPORT void JNICALL Java_Neighbours_exitOnNativeThread(JNIEnv*, jclass) {
  subject::exit_on_new_thread(0);
}

JNIEXPORT void JNICALL Java_Neighbours_runOnNativeThread(JNIEnv* env, jclass, jobject runnable) {
  JavaVM* vm = nullptr;
  env->GetJavaVM(&vm);
  std::thread([vm, kept = env->NewGlobalRef(runnable)] {
    JNIEnv* own = nullptr;
    if (vm->AttachCurrentThread(reinterpret_cast<void**>(&own), nullptr) != JNI_OK) std::abort();
    own->CallVoidMethod(kept, own->GetMethodID(own->GetObjectClass(kept), "run", "()V"));
    vm->DetachCurrentThread();
  }).detach();
}

}  // extern "C"
