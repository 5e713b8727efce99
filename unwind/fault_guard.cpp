#include "unwind/fault_guard.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include "base/file.hpp"
#include "unwind/fault_handler.hpp"

namespace hotseam::unwind {
namespace {

bool guard(int signal, struct sigaction& next) {
  struct sigaction action {};
  if (real_sigaction(signal, nullptr, &action) != 0) return false;
  if (action.sa_sigaction == on_fault) return true;
  // The next handler runs with the mask and the flags that it asked for.
  next = action;
  action.sa_sigaction = on_fault;
  action.sa_flags = (action.sa_flags | SA_SIGINFO) & ~SA_RESETHAND;
  return real_sigaction(signal, &action, nullptr) == 0;
}

}  // namespace

Status install_fault_guard() {
  if (guard(SIGSEGV, g_next_segv_action) && guard(SIGBUS, g_next_bus_action)) return kOk;
  return system_error("cannot install a SIGSEGV handler");
}

int real_sigaction(int signal, const struct sigaction* action, struct sigaction* previous) {
  static const auto function = [] {
    void* libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    void* symbol = libc != nullptr ? dlsym(libc, "sigaction") : nullptr;
    return symbol != nullptr ? reinterpret_cast<decltype(&sigaction)>(symbol) : &sigaction;
  }();
  return function(signal, action, previous);
}

}  // namespace hotseam::unwind
