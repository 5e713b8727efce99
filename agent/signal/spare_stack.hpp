// Stacks to walk on when the present one may have no room: a fiber's, a small thread's, or another library's signal
// stack. It is safe in a signal handler.
#pragma once

#include <array>
#include <atomic>
#include <csignal>

#include "unwind/arch.hpp"

extern "C" void hotseam_call_on_stack(void* argument, void (*function)(void*), void* stack_end);

namespace hotseam::agent {

constexpr uint64_t kFaultSignals = uint64_t{1} << (SIGSEGV - 1) | uint64_t{1} << (SIGBUS - 1);

// In zeroed memory, all stacks are free.
class SpareStacks {
 public:
  // False if all are taken.
  template <class Work>
  bool run(const Work& work) {
#ifdef HOTSEAM_SANITIZE
    work();  // ASan must know of every stack
    return true;
#else
    return run([](const void* data) { (*static_cast<const Work*>(data))(); }, &work);
#endif
  }

 private:
  struct Stack {
    // Enough for a walk, and for the kernel's frame of a fault in it.
    alignas(16) std::array<char, 32 * 1024> room;
    std::atomic<bool> in_use;
  };

  struct Call {
    void (*function)(const void*);
    const void* data;
    stack_t signal_stack;
  };

  bool run(void (*function)(const void*), const void* data) {
    using unwind::system_call;
    for (Stack& stack : stacks_) {
      if (stack.in_use.load(std::memory_order_relaxed) || stack.in_use.exchange(true)) continue;
      // Other handlers would not expect this stack, and a fault whose signal is blocked kills the process.
      const uint64_t all_but_faults = ~kFaultSignals;
      uint64_t mask = 0;
      system_call(SYS_rt_sigprocmask, SIG_SETMASK, &all_but_faults, &mask, 8);
      Call call{function, data};
      system_call(SYS_sigaltstack, 0, &call.signal_stack);
      hotseam_call_on_stack(&call, enter, stack.room.end());
      stack.in_use.store(false, std::memory_order_release);
      system_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, 0, 8);
      return true;
    }
    return false;
  }

  // Once we have left a signal stack the kernel takes it to be free, and would put a fault's frame over those on it.
  static void enter(void* argument) {
    Call& call = *static_cast<Call*>(argument);
    const bool has_left_one = (call.signal_stack.ss_flags & SS_ONSTACK) != 0;
    const stack_t none{.ss_flags = SS_DISABLE};
    if (has_left_one) unwind::system_call(SYS_sigaltstack, &none, 0);
    call.function(call.data);
    call.signal_stack.ss_flags &= ~SS_ONSTACK;
    if (has_left_one) unwind::system_call(SYS_sigaltstack, &call.signal_stack, 0);
  }

  std::array<Stack, 256> stacks_;
};

}  // namespace hotseam::agent
