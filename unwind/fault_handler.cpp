#include "unwind/common/fault_handler.hpp"

#include <ucontext.h>

#include <array>

#include "unwind/arch.hpp"

// The linker's marks at the start of this module and at the end of its code.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], __etext[];
// NOLINTEND(bugprone-reserved-identifier)

namespace hotseam::unwind {

NextHandler& next_handler(int signal) {
  static constinit std::array<NextHandler, 2> handlers{};
  return handlers[signal == SIGSEGV ? 0 : 1];
}

bool fault_guard_is_first(int signal) {
  std::array<uint64_t, 4> action{};
  system_call(SYS_rt_sigaction, signal, 0, action.data(), 8);
  return action[0] == reinterpret_cast<uint64_t>(on_fault);
}

[[gnu::noinline]] void raise_with_default_action(int signal) {
  const std::array<uint64_t, 4> default_action{};
  system_call(SYS_rt_sigaction, signal, default_action.data(), 0, 8);
  system_call(SYS_tgkill, system_call(SYS_getpid), system_call(SYS_gettid), signal);
}

// UBSan would object to its last call.
__attribute__((no_sanitize("undefined"))) void on_fault(int signal, siginfo_t* info, void* context) {
  auto& interrupted = *static_cast<ucontext_t*>(context);
  const bool sent_by_a_process = info->si_code <= 0;
  const AddressRange own_code{reinterpret_cast<Address>(__ehdr_start) + 8, reinterpret_cast<Address>(__etext)};
  if (own_code.contains(pc_in(interrupted)) && !sent_by_a_process) {
    allow_unaligned_access();
    if (skip_guarded_load(interrupted)) return;
  }

  NextHandler& next = next_handler(signal);
  const auto function = (next.flags & SA_RESETHAND) != 0 ? next.function.exchange(nullptr) : next.function.load();
  const bool is_ignored = reinterpret_cast<void*>(function) == reinterpret_cast<void*>(SIG_IGN);
  if (is_ignored && sent_by_a_process) return;
  if (function == nullptr || is_ignored) return raise_with_default_action(signal);
  // The JVM takes faults all the time, for null checks and safepoints. This is a tail call, and leaves no frame.
  // The kernel too passes three arguments to a handler that takes one.
  return function(signal, info, context);
}

}  // namespace hotseam::unwind
