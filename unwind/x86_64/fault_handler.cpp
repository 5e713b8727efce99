#include "unwind/fault_handler.hpp"

#include <ucontext.h>

#include <array>

#include "unwind/x86_64/system_call.hpp"

extern "C" void hotseam_guarded_start();
extern "C" void hotseam_guarded_failure();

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
  const auto start = reinterpret_cast<greg_t>(&hotseam_guarded_start);
  const auto failure = reinterpret_cast<greg_t>(&hotseam_guarded_failure);
  const bool sent_by_a_process = info->si_code <= 0;
  if (pc >= start && pc < failure && !sent_by_a_process) {
    pc = failure;
    return;
  }

  // The JVM takes faults all the time, for null checks and safepoints. These are tail calls, and leave no frame.
  const struct sigaction& next = signal == SIGSEGV ? g_next_segv_action : g_next_bus_action;
  if (next.sa_handler == SIG_IGN && sent_by_a_process) return;
  if (next.sa_handler == SIG_DFL || next.sa_handler == SIG_IGN) return raise_with_default_action(signal);
  if ((next.sa_flags & SA_SIGINFO) != 0) return next.sa_sigaction(signal, info, context);
  return next.sa_handler(signal);
}

}  // namespace hotseam::unwind
