#pragma once

#include <atomic>
#include <csignal>

namespace hotseam::unwind {

// The handler that the process believes to be installed, and to which on_fault passes all faults but ours.
struct NextHandler {
  std::atomic<void (*)(int, siginfo_t*, void*)> function;
  std::atomic<int> flags;
};
NextHandler& next_handler(int signal);

void raise_with_default_action(int signal);

void on_fault(int signal, siginfo_t* info, void* context);

// Whether the kernel gives this signal to on_fault.
bool fault_guard_is_first(int signal);

}  // namespace hotseam::unwind
