#include "agent/crash_hooks.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "agent/contained.hpp"
#include "agent/import_patch.hpp"
#include "unwind/fault_guard.hpp"
#include "unwind/fault_handler.hpp"

namespace hotseam::agent {
namespace {

Profiler* g_crashing_profiler;
// Called through a pointer, abort is a tail call, and the core dump shows no frame of ours.
void (*volatile g_abort)() = std::abort;

// `frame` is the hook's frame pointer. The JVM's forked children leave through these imports too.
[[gnu::noinline]] bool record_crash_above(const void* frame) {
  Profiler& profiler = *g_crashing_profiler;
  if (!profiler.is_own_process()) return false;
  const int saved_errno = errno;
  record_crash(profiler.sampler(), profiler.ending(), unwind::caller_by_frame_pointer(frame));
  errno = saved_errno;
  return true;
}

int on_sigaction(int signal, const struct sigaction* action, struct sigaction* previous) {
  if (signal == SIGSEGV && action != nullptr) record_crash_above(__builtin_frame_address(0));
  return sigaction(signal, action, previous);
}

void on_abort() {
  if (record_crash_above(__builtin_frame_address(0))) report_crash(g_crashing_profiler->ending());
  g_abort();
}

// -XX:+ExitOnOutOfMemoryError comes this way, with no VMDeath event.
template <void (*kExit)(int)>
void on_exit(int status) {
  Profiler& profiler = *g_crashing_profiler;
  if (profiler.is_own_process() && profiler.ending().has_crashed) report_crash(profiler.ending());
  contained([&] { profiler.finish(); });
  kExit(status);
}

// A failed assert, an uncaught C++ exception or malloc's own checks: the JVM does not handle these, and writes no log.
void on_abort_signal(int signal, siginfo_t* /*info*/, void* /*context*/) {
  if (record_crash_above(__builtin_frame_address(0))) report_crash(g_crashing_profiler->ending());
  // It stays blocked until we return, so the core dump shows the thread as it was.
  unwind::raise_with_default_action(signal);
}

void handle_abort_signal() {
  struct sigaction action {};
  if (unwind::real_sigaction(SIGABRT, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_sigaction = on_abort_signal;
  action.sa_flags = SA_SIGINFO;
  sigfillset(&action.sa_mask);
  unwind::real_sigaction(SIGABRT, &action, nullptr);
}

}  // namespace

void install_crash_hooks(Profiler& profiler, const void* address_in_libjvm) {
  g_crashing_profiler = &profiler;
  const auto patch = [&](std::string_view name, auto* replacement) {
    return patch_import(address_in_libjvm, name, reinterpret_cast<void*>(replacement));
  };
  patch("exit", on_exit<std::exit>);
  patch("_exit", on_exit<_exit>);
  if (profiler.ending().crash_wait_ns == 0) return;
  handle_abort_signal();
  if (!patch("sigaction", on_sigaction) || !patch("abort", on_abort)) {
    profiler.recorder().set_degradation("cannot hook this JVM's error reporting, so a crash may give no report");
  }
}

}  // namespace hotseam::agent
