// Preloaded into a JVM, clocks a profiler's sampling signal handler from outside. At exit it writes to the file that
// HANDLER_CLOCK_FILE names: the handler's calls, their mean in ns, the CPU time in ns of the process and of hotseam's
// own threads, the peak resident set in KB, and the calls that were preempted, which the mean leaves out. None of these
// includes a child process.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace {

using Handler = void (*)(int, siginfo_t*, void*);

std::array<std::atomic<Handler>, NSIG> g_handlers;
std::atomic<uint64_t> g_clocked_calls;
std::atomic<uint64_t> g_total_ns;
std::atomic<uint64_t> g_preempted_calls;

struct OwnThread {
  clockid_t clock;
  std::atomic<uint64_t> final_ns;
};
std::array<OwnThread, 64> g_own_threads;
std::atomic<size_t> g_own_thread_count;

uint64_t now_ns(clockid_t clock = CLOCK_MONOTONIC) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

// Not the thread's CPU clock: reading that has the kernel look at the time slice, and often end it.
long preemptions() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nivcsw;
}

void clocked_handler(int signal, siginfo_t* info, void* context) {
  const Handler handler = g_handlers[signal];
  const long preemptions_before = preemptions();
  const uint64_t start = now_ns();
  handler(signal, info, context);
  const uint64_t elapsed = now_ns() - start;
  // Such a call has another thread's time slice in it, which would outweigh hundreds of others.
  if (preemptions() != preemptions_before) {
    ++g_preempted_calls;
    return;
  }
  ++g_clocked_calls;
  g_total_ns += elapsed;
}

bool is_for_sampling(int signal) {
  return signal == SIGURG || signal == SIGPROF || signal == SIGVTALRM || signal == SIGSTKFLT || signal == SIGPWR;
}

template <typename Function>
Function* in_libc(const char* name, const char* version = "GLIBC_2.2.5") {
  return reinterpret_cast<Function*>(dlvsym(RTLD_NEXT, name, version));
}

int clocking_sigaction(int signal, const struct sigaction* action, struct sigaction* previous) {
  static const auto real = in_libc<int(int, const struct sigaction*, struct sigaction*)>("sigaction");
  if (!is_for_sampling(signal)) return real(signal, action, previous);
  const Handler before = g_handlers[signal];
  struct sigaction clocked {};
  if (action != nullptr && (action->sa_flags & SA_SIGINFO) != 0) {
    g_handlers[signal] = action->sa_sigaction;
    clocked = *action;
    clocked.sa_sigaction = clocked_handler;
    action = &clocked;
  }
  const int status = real(signal, action, previous);
  // Both profilers read the handler back, to see whether it is still theirs.
  if (status == 0 && previous != nullptr && previous->sa_sigaction == clocked_handler) previous->sa_sigaction = before;
  return status;
}

void watch_current_thread() {
  OwnThread& thread = g_own_threads.at(g_own_thread_count++);
  pthread_getcpuclockid(pthread_self(), &thread.clock);
  pthread_key_t key{};
  pthread_key_create(&key, [](void* own) { static_cast<OwnThread*>(own)->final_ns = now_ns(CLOCK_THREAD_CPUTIME_ID); });
  pthread_setspecific(key, &thread);
}

uint64_t own_threads_ns() {
  uint64_t total = 0;
  for (size_t i = 0; i < g_own_thread_count; ++i) {
    const uint64_t so_far = now_ns(g_own_threads[i].clock);  // 0 once it has ended
    total += std::max<uint64_t>(so_far, g_own_threads[i].final_ns);
  }
  return total;
}

// Not getrusage's, which begins at the peak of whatever started the process.
uint64_t peak_resident_kb() {
  FILE* status = fopen("/proc/self/status", "r");
  if (status == nullptr) return 0;
  uint64_t peak = 0;
  for (std::array<char, 256> line{}; fgets(line.data(), line.size(), status) != nullptr;) {
    if (strncmp(line.data(), "VmHWM:", 6) == 0) peak = strtoul(line.data() + 6, nullptr, 10);
  }
  fclose(status);
  return peak;
}

[[gnu::destructor]] void write_figures() {
  const char* path = getenv("HANDLER_CLOCK_FILE");
  // The converter inherits the preloading.
  if (path == nullptr || strncmp(program_invocation_short_name, "java", 4) != 0) return;
  const uint64_t cpu_ns = now_ns(CLOCK_PROCESS_CPUTIME_ID);
  const uint64_t count = g_clocked_calls;
  FILE* file = fopen(path, "w");
  if (file == nullptr) return perror(path);
  fprintf(file, "%lu %lu %lu %lu %lu %lu\n", count + g_preempted_calls, g_total_ns / std::max<uint64_t>(count, 1),
          cpu_ns, own_threads_ns(), peak_resident_kb(), g_preempted_calls.load());
  if (fclose(file) != 0) perror(path);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved names
extern "C" int sigaction(int signal, const struct sigaction* action, struct sigaction* previous) {
  return clocking_sigaction(signal, action, previous);
}

// Each of hotseam's threads begins by naming itself.
extern "C" int pthread_setname_np(pthread_t thread, const char* name) {
  static const auto real = in_libc<int(pthread_t, const char*)>("pthread_setname_np", "GLIBC_2.12");
  if (strncmp(name, "hotseam", 7) == 0) watch_current_thread();
  return real(thread, name);
}

// hotseam asks the C library for its own sigaction, to get past libjsig. Other look-ups must stay a tail call, since
// dlsym searches on behalf of its caller.
extern "C" void* dlsym(void* library, const char* name) {
  static const auto real = in_libc<void*(void*, const char*)>("dlsym");
  if (strcmp(name, "sigaction") == 0) return reinterpret_cast<void*>(clocking_sigaction);
  return real(library, name);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
