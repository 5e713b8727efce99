#include "agent/signal/sample_signal.hpp"

#include "agent/signal/sampler.hpp"
#include "unwind/fault_guard.hpp"

namespace hotseam::agent {

Result<int> install_sample_handler(int except) {
  struct sigaction action {};
  action.sa_sigaction = on_sample_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  // A handler that jumped out of ours would leave a ring record unfinished for ever.
  sigfillset(&action.sa_mask);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS}) sigdelset(&action.sa_mask, fault);

  // SIGURG is ignored by default, so one that is pending when the process calls exec, or when somebody resets the
  // handler, kills nothing. SIGPROF comes last: applications, JFR and other profilers expect to have it.
  for (const int signal : {SIGURG, SIGSTKFLT, SIGPWR, SIGVTALRM, SIGPROF}) {
    struct sigaction present {};
    if (signal == except || unwind::real_sigaction(signal, nullptr, &present) != 0) continue;
    const bool is_free =
        present.sa_handler == SIG_DFL || present.sa_handler == SIG_IGN || sample_handler_is_installed(signal);
    if (is_free && unwind::real_sigaction(signal, &action, nullptr) == 0) return signal;
  }
  return Error{"SIGURG, SIGSTKFLT, SIGPWR, SIGVTALRM and SIGPROF all have handlers; run without the other profiler"};
}

void remove_sample_handler(int signal) {
  // Ignoring a signal discards those that are pending.
  for (const sighandler_t handler : {SIG_IGN, SIG_DFL}) {
    struct sigaction action {};
    action.sa_handler = handler;
    unwind::real_sigaction(signal, &action, nullptr);
  }
}

bool sample_handler_is_installed(int signal) {
  struct sigaction present {};
  return unwind::real_sigaction(signal, nullptr, &present) == 0 && present.sa_sigaction == on_sample_signal;
}

}  // namespace hotseam::agent
