// Preloaded into a JVM, clocks a profiler's sampling signal handler from outside. At exit it writes
// "COUNT MEAN_NS MEDIAN_NS" to the file that HANDLER_CLOCK_FILE names.
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace {

using Handler = void (*)(int, siginfo_t*, void*);

constexpr uint64_t kBucketNs = 20;
// A handler that loses its processor is away for a time slice. One such call would outweigh hundreds of others.
constexpr uint64_t kLongestNs = 1'000'000;

std::array<std::atomic<Handler>, NSIG> g_handlers;
std::array<std::atomic<uint32_t>, kLongestNs / kBucketNs + 1> g_calls_by_time;
std::atomic<uint64_t> g_total_ns;

uint64_t now_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

void clocked_handler(int signal, siginfo_t* info, void* context) {
  const Handler handler = g_handlers[signal];
  const uint64_t start = now_ns();
  handler(signal, info, context);
  const uint64_t elapsed = std::min(now_ns() - start, kLongestNs);
  ++g_calls_by_time[elapsed / kBucketNs];
  g_total_ns += elapsed;
}

bool is_for_sampling(int signal) {
  return signal == SIGPROF || signal == SIGVTALRM || signal == SIGSTKFLT || signal == SIGPWR;
}

template <typename Function>
Function* in_libc(const char* name) {
  return reinterpret_cast<Function*>(dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"));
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

[[gnu::destructor]] void write_figures() {
  uint64_t count = 0;
  for (const auto& calls : g_calls_by_time) count += calls;
  const char* path = getenv("HANDLER_CLOCK_FILE");
  // The JVM's children inherit the preloading, and have nothing to say.
  if (count == 0 || path == nullptr) return;
  size_t median = 0;
  for (uint64_t seen = 0; (seen += g_calls_by_time[median]) * 2 < count;) ++median;
  FILE* file = fopen(path, "w");
  if (file == nullptr) return perror(path);
  fprintf(file, "%lu %lu %lu\n", count, g_total_ns / count, median * kBucketNs + kBucketNs / 2);
  if (fclose(file) != 0) perror(path);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved names
extern "C" int sigaction(int signal, const struct sigaction* action, struct sigaction* previous) {
  return clocking_sigaction(signal, action, previous);
}

// hotseam asks the C library for its own sigaction, to get past libjsig. Other look-ups must stay a tail call, since
// dlsym searches on behalf of its caller.
extern "C" void* dlsym(void* library, const char* name) {
  static const auto real = in_libc<void*(void*, const char*)>("dlsym");
  if (strcmp(name, "sigaction") == 0) return reinterpret_cast<void*>(clocking_sigaction);
  return real(library, name);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
