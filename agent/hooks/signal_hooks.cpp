#include "agent/hooks/signal_hooks.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <unistd.h>

#include <bit>
#include <cerrno>

#include "agent/clocks/cpu_clocks.hpp"
#include "agent/patch/import_patch.hpp"
#include "agent/signal/gate.hpp"
#include "agent/support/contained.hpp"
#include "unwind/fault_guard.hpp"

namespace hotseam::agent {
namespace {

using MaskFunction = int(int, const sigset_t*, sigset_t*);
using SignalFunction = sighandler_t(int, sighandler_t);

int g_pid_of_hooks;
MaskFunction* g_pthread_sigmask;
MaskFunction* g_sigprocmask;
SignalFunction* g_signal;
SignalFunction* g_sysv_signal;

// A child of vfork shares our memory, but has handlers of its own.
bool is_hooked_process() {
  return getpid() == g_pid_of_hooks;
}

bool is_guarded(int signal) {
  return (signal == SIGSEGV || signal == SIGBUS) && is_hooked_process();
}

int hooked_sigaction(int signal, const struct sigaction* action, struct sigaction* previous) {
  if (is_guarded(signal)) return unwind::sigaction_behind_guard(signal, action, previous);
  before_handler_changes(signal, action);
  return unwind::real_sigaction(signal, action, previous);
}

// The C library's own would call its sigaction directly.
template <SignalFunction*& kOriginal, unsigned kFlags>
sighandler_t hooked_signal(int signal, sighandler_t handler) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(kFlags);
  if (!is_guarded(signal) || handler == SIG_ERR) {
    before_handler_changes(signal, &action);
    return kOriginal(signal, handler);
  }
  struct sigaction previous {};
  return unwind::sigaction_behind_guard(signal, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

// Whoever names our signal among a few may have a use for it.
template <MaskFunction*& kOriginal>
int hooked_mask(int how, const sigset_t* signals, sigset_t* previous) {
  constexpr int kNearlyAll = 32;
  const Sampler& sampler = *g_sampler;
  const int ours = sampler.signal;
  if (signals == nullptr || how == SIG_UNBLOCK || std::popcount(signals->__val[0]) < kNearlyAll || !sampler.running ||
      ours == 0 || !is_hooked_process()) {
    return kOriginal(how, signals, previous);
  }
  sigset_t others = *signals;
  sigdelset(&others, ours);
  return kOriginal(how, &others, previous);
}

template <class Function>
void hook(const char* name, Function*& original, Function* replacement) {
  void* definition = dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), name);
  original = reinterpret_cast<Function*>(definition);
  if (definition != nullptr) redirect_function(name, definition, reinterpret_cast<void*>(replacement));
}

}  // namespace

void install_signal_hooks() {
  g_pid_of_hooks = getpid();
  unwind::real_sigaction(SIGSEGV, nullptr, nullptr);  // it looks the function up at its first call
  decltype(hooked_sigaction)* unused = nullptr;
  hook("sigaction", unused, hooked_sigaction);
  hook("signal", g_signal, hooked_signal<g_signal, SA_RESTART>);
  hook("__sysv_signal", g_sysv_signal, hooked_signal<g_sysv_signal, SA_RESETHAND | SA_NODEFER>);
  hook("pthread_sigmask", g_pthread_sigmask, hooked_mask<g_pthread_sigmask>);
  hook("sigprocmask", g_sigprocmask, hooked_mask<g_sigprocmask>);
}

void before_handler_changes(int signal, const struct sigaction* action) {
  Sampler& sampler = *g_sampler;
  if (action == nullptr || signal != sampler.signal || action->sa_sigaction == on_sample_signal) return;
  const Gate gate(sampler);
  if (!gate.is_open() || !is_hooked_process()) return;
  const int saved_errno = errno;
  contained([&] { sampler.clocks->give_up_signal(signal); });
  errno = saved_errno;
}

}  // namespace hotseam::agent
