// What a thread is doing, as far as that can be known without disturbing it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/thread_states.hpp"

namespace hotseam::agent {

struct KernelState {
  enum class Kind : uint8_t { unknown, running, blocked };

  Kind kind = Kind::unknown;
  long call = -1;  // this, `sp` and `pc` are set if it is blocked; -1 is no system call, as in a page fault
  uint64_t sp = 0;
  uint64_t pc = 0;
};

// Running includes waiting for a processor.
KernelState read_kernel_state(int tid);

// How long a thread has waited for a processor in all, but for a wait that is going on. 0 if the kernel does not say.
uint64_t read_run_delay_ns(int tid);

// For a thread that is not running. `java_status` has JVMTI's bits, or is 0.
std::string_view state_label(const KernelState& state, uint32_t java_status);

// A wall-clock sample's message that has only a state, and a count of 0.
std::string message_without_stack(uint32_t tid, std::string_view label);

}  // namespace hotseam::agent
