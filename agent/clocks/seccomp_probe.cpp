#include "agent/clocks/seccomp_probe.hpp"

#include <linux/perf_event.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include <array>
#include <cstdlib>

#include "unwind/arch.hpp"

namespace hotseam::agent {
namespace {

using unwind::system_call;

// Sharing memory saves copying the page tables of a large heap. But before Linux 5.16, a signal that may dump a core
// kills every process that shares the memory.
bool may_share_memory() {
  utsname system{};
  uname(&system);
  char* dot = nullptr;
  const long major = std::strtol(system.release, &dot, 10);
  return major > 5 || (major == 5 && std::strtol(dot + 1, nullptr, 10) >= 16);
}

int try_the_call(void* /*unused*/) {
  // Only a limit of 1 also keeps the kernel from piping a core to a program.
  for (const rlimit core : {rlimit{1, 1}, rlimit{0, 0}}) {
    if (system_call(SYS_setrlimit, RLIMIT_CORE, &core) == 0) break;
  }
  system_call(SYS_perf_event_open, 0, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  return 0;
}

bool child_survives() {
  alignas(16) std::array<char, 4096> stack;
  // None of the JVM's handlers may run in the child. It sends no SIGCHLD, so the application does not notice it.
  const uint64_t all = ~uint64_t{0};
  uint64_t previous = 0;
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &all, &previous, 8);
  const int child =
      clone(try_the_call, stack.data() + stack.size(), may_share_memory() ? CLONE_VM | CLONE_VFORK : 0, nullptr);
  int status = -1;
  if (child > 0) system_call(SYS_wait4, child, &status, __WALL, 0);
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &previous, 0, 8);
  return status == 0;
}

}  // namespace

bool perf_event_open_is_harmless() {
  if (system_call(SYS_prctl, PR_GET_SECCOMP) <= 0) return true;
  static const bool is_harmless = child_survives();
  return is_harmless;
}

}  // namespace hotseam::agent
