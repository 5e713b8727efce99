#include "unwind/fault_guard.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include "base/file.hpp"
#include "unwind/common/fault_handler.hpp"

namespace hotseam::unwind {
namespace {

auto sigaction_of_c_library() {
  static const auto function = [] {
    void* libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    void* symbol = libc != nullptr ? dlsym(libc, "sigaction") : nullptr;
    return symbol != nullptr ? reinterpret_cast<decltype(&sigaction)>(symbol) : &sigaction;
  }();
  return function;
}

// The next handler runs with the mask and the flags that it asked for.
int stand_before(int signal, const struct sigaction& next) {
  next_handler(signal).flags = next.sa_flags;
  next_handler(signal).function = next.sa_sigaction;
  struct sigaction action = next;
  action.sa_sigaction = on_fault;
  action.sa_flags = static_cast<int>((action.sa_flags | SA_SIGINFO) & ~SA_RESETHAND);
  return real_sigaction(signal, &action, nullptr);
}

bool guard(int signal) {
  struct sigaction present {};
  if (real_sigaction(signal, nullptr, &present) != 0) return false;
  return present.sa_sigaction == on_fault || stand_before(signal, present) == 0;
}

}  // namespace

Status install_fault_guard() {
  if (guard(SIGSEGV) && guard(SIGBUS)) return kOk;
  return system_error("cannot install a SIGSEGV handler");
}

int sigaction_behind_guard(int signal, const struct sigaction* action, struct sigaction* previous) {
  struct sigaction present {};
  if (real_sigaction(signal, nullptr, &present) != 0 || present.sa_sigaction != on_fault) {
    return real_sigaction(signal, action, previous);
  }
  present.sa_sigaction = next_handler(signal).function;
  present.sa_flags = next_handler(signal).flags;
  // One that learnt of our handler past this function may put it back.
  const bool is_new = action != nullptr && action->sa_sigaction != on_fault;
  const int status = is_new ? stand_before(signal, *action) : 0;
  if (previous != nullptr) *previous = present;
  return status;
}

int real_sigaction(int signal, const struct sigaction* action, struct sigaction* previous) {
  return sigaction_of_c_library()(signal, action, previous);
}

const void* address_in_c_library() {
  return reinterpret_cast<const void*>(sigaction_of_c_library());
}

}  // namespace hotseam::unwind
