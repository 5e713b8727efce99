#include "agent/crash/crash_hooks.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "agent/hooks/signal_hooks.hpp"
#include "agent/patch/import_patch.hpp"
#include "unwind/common/fault_handler.hpp"
#include "unwind/fault_guard.hpp"
#include "unwind/own_frame.hpp"

namespace hotseam::agent {
namespace {

struct CrashHooks {
  const void* address_in_libjvm = nullptr;
  RunEnd* run_end = nullptr;
  void (*finish)() = nullptr;
  // Called through a pointer, abort is a tail call, and the core dump shows no frame of ours.
  void (*volatile abort)() = std::abort;
};
constinit CrashHooks g_crash_hooks;

// `frame` is the hook's. The JVM's forked children leave through these imports too.
[[gnu::noinline]] bool record_crash_above(unwind::OwnFrame frame) {
  if (!g_sampler.load()->is_own_process() || g_crash_hooks.run_end->crash_wait_ns == 0) return false;
  const int saved_errno = errno;
  record_crash(*g_sampler, *g_crash_hooks.run_end, frame.caller());
  errno = saved_errno;
  return true;
}

int on_sigaction(int signal, const struct sigaction* action, struct sigaction* previous) {
  if (signal == SIGSEGV && action != nullptr) record_crash_above(unwind::own_frame());
  before_handler_changes(signal, action);
  return sigaction(signal, action, previous);
}

void on_abort() {
  if (record_crash_above(unwind::own_frame())) report_crash(*g_crash_hooks.run_end);
  g_crash_hooks.abort();
}

// -XX:+ExitOnOutOfMemoryError comes this way, with no VMDeath event.
template <void (*kExit)(int)>
void on_exit(int status) {
  if (g_sampler.load()->is_own_process() && g_crash_hooks.run_end->has_crashed) report_crash(*g_crash_hooks.run_end);
  g_crash_hooks.finish();
  kExit(status);
}

// A failed assert, an uncaught C++ exception or malloc's own checks: the JVM does not handle these, and writes no log.
void on_abort_signal(int signal, siginfo_t* /*info*/, void* /*context*/) {
  if (record_crash_above(unwind::own_frame())) report_crash(*g_crash_hooks.run_end);
  // It stays blocked until we return, so the core dump shows the thread as it was.
  unwind::raise_with_default_action(signal);
}

void handle_abort_signal() {
  struct sigaction action {};
  if (unwind::real_sigaction(SIGABRT, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_sigaction = on_abort_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  unwind::real_sigaction(SIGABRT, &action, nullptr);
}

template <class Function>
bool patch(std::string_view name, Function* replacement) {
  return patch_import(g_crash_hooks.address_in_libjvm, name, reinterpret_cast<void*>(replacement));
}

}  // namespace

void install_exit_hooks(const void* address_in_libjvm, RunEnd& run_end, void (*finish)()) {
  g_crash_hooks.address_in_libjvm = address_in_libjvm;
  g_crash_hooks.run_end = &run_end;
  g_crash_hooks.finish = finish;
  patch("exit", on_exit<std::exit>);
  patch("_exit", on_exit<_exit>);
}

bool install_crash_hooks() {
  handle_abort_signal();
  return patch("sigaction", on_sigaction) && patch("abort", on_abort);
}

}  // namespace hotseam::agent
