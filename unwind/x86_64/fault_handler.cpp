#include "unwind/fault_handler.hpp"

#include <ucontext.h>

#include <array>

#include "unwind/x86_64/guarded_load.hpp"
#include "unwind/x86_64/registers.hpp"
#include "unwind/x86_64/system_call.hpp"

// The linker's marks at the start of this module and at the end of its code.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], __etext[];
// NOLINTEND(bugprone-reserved-identifier)

namespace hotseam::unwind {

struct sigaction g_next_segv_action;
struct sigaction g_next_bus_action;

[[gnu::noinline]] void raise_with_default_action(int signal) {
  const std::array<uint64_t, 4> default_action{};
  system_call(SYS_rt_sigaction, signal, default_action.data(), 0, 8);
  system_call(SYS_tgkill, system_call(SYS_getpid), system_call(SYS_gettid), signal);
}

void on_fault(int signal, siginfo_t* info, void* context) {
  greg_t& pc = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];

  const bool sent_by_a_process = info->si_code <= 0;
  if (pc >= reinterpret_cast<greg_t>(__ehdr_start) + 8 && pc < reinterpret_cast<greg_t>(__etext) &&
      !sent_by_a_process) {
    allow_unaligned_access();
    std::array<uint32_t, 2> guard{};
    __builtin_memcpy(guard.data(), reinterpret_cast<const void*>(pc - sizeof guard), sizeof guard);
    if (guard[0] == kGuardOpcode) {
      constexpr greg_t kCarry = 1;
      static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL] |= kCarry;
      pc += static_cast<int32_t>(guard[1]);
      return;
    }
  }

  // The JVM takes faults all the time, for null checks and safepoints. These are tail calls, and leave no frame.
  const struct sigaction& next = signal == SIGSEGV ? g_next_segv_action : g_next_bus_action;
  if (next.sa_handler == SIG_IGN && sent_by_a_process) return;
  if (next.sa_handler == SIG_DFL || next.sa_handler == SIG_IGN) return raise_with_default_action(signal);
  if ((next.sa_flags & SA_SIGINFO) != 0) return next.sa_sigaction(signal, info, context);
  return next.sa_handler(signal);
}

}  // namespace hotseam::unwind
