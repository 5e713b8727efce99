#include "agent/hooks/signal_hooks.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <unistd.h>

#include <bit>
#include <cerrno>

#include "agent/clocks/cpu_clocks.hpp"
#include "agent/patch/import_patch.hpp"
#include "agent/signal/gate.hpp"
#include "agent/support/run_catching.hpp"
#include "unwind/fault_guard.hpp"

namespace hotseam::agent {
namespace {

using MaskFunction = int(int, const sigset_t*, sigset_t*);
using SignalFunction = sighandler_t(int, sighandler_t);

// The C library's own functions.
struct Originals {
  MaskFunction* pthread_sigmask;
  MaskFunction* sigprocmask;
  SignalFunction* signal;
  SignalFunction* sysv_signal;
};
Originals g_signal_functions;

// A child of vfork shares our memory, but has handlers of its own.
bool is_hooked_process() {
  return g_sampler.load()->is_own_process();
}

bool is_guarded(int signal) {
  return (signal == SIGSEGV || signal == SIGBUS) && is_hooked_process();
}

int hooked_sigaction(int signal, const struct sigaction* action, struct sigaction* previous) {
  if (is_guarded(signal)) return unwind::sigaction_behind_guard(signal, action, previous);
  before_handler_changes(signal, action);
  return unwind::real_sigaction(signal, action, previous);
}

// The C library's signal() calls its sigaction directly, bypassing that hook.
template <SignalFunction* Originals::*kOriginal, unsigned kFlags>
sighandler_t hooked_signal(int signal, sighandler_t handler) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(kFlags);
  if (!is_guarded(signal) || handler == SIG_ERR) {
    before_handler_changes(signal, &action);
    return (g_signal_functions.*kOriginal)(signal, handler);
  }
  struct sigaction previous {};
  return unwind::sigaction_behind_guard(signal, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

// Leaves our signal out only when nearly all are blocked. A caller that names just a few may have a use for it.
template <MaskFunction* Originals::*kOriginal>
int hooked_mask(int how, const sigset_t* signals, sigset_t* previous) {
  constexpr int kNearlyAll = 32;
  const Sampler& sampler = *g_sampler;
  const int ours = sampler.signal;
  if (signals == nullptr || how == SIG_UNBLOCK || std::popcount(signals->__val[0]) < kNearlyAll || !sampler.running ||
      ours == 0 || !is_hooked_process()) {
    return (g_signal_functions.*kOriginal)(how, signals, previous);
  }
  sigset_t others = *signals;
  sigdelset(&others, ours);
  return (g_signal_functions.*kOriginal)(how, &others, previous);
}

template <class Function>
void hook(const char* name, Function*& original, Function* replacement) {
  void* definition = dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), name);
  original = reinterpret_cast<Function*>(definition);
  if (definition != nullptr) redirect_function(name, definition, reinterpret_cast<void*>(replacement));
}

}  // namespace

void install_signal_hooks() {
  unwind::real_sigaction(SIGSEGV, nullptr, nullptr);  // it looks the function up at its first call
  decltype(hooked_sigaction)* unused = nullptr;
  hook("sigaction", unused, hooked_sigaction);
  hook("signal", g_signal_functions.signal, hooked_signal<&Originals::signal, SA_RESTART>);
  hook("__sysv_signal", g_signal_functions.sysv_signal,
       hooked_signal<&Originals::sysv_signal, SA_RESETHAND | SA_NODEFER>);
  hook("pthread_sigmask", g_signal_functions.pthread_sigmask, hooked_mask<&Originals::pthread_sigmask>);
  hook("sigprocmask", g_signal_functions.sigprocmask, hooked_mask<&Originals::sigprocmask>);
}

void before_handler_changes(int signal, const struct sigaction* action) {
  Sampler& sampler = *g_sampler;
  if (action == nullptr || signal != sampler.signal || action->sa_sigaction == on_sample_signal) return;
  const Gate gate(sampler);
  if (!gate.is_open() || !is_hooked_process()) return;
  const int saved_errno = errno;
  run_catching([&] { sampler.clocks->give_up_signal(signal); });
  errno = saved_errno;
}

}  // namespace hotseam::agent
