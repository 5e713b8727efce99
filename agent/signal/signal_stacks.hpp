// Each thread gets a stack for our signal, so that a sample takes nothing from the stack that it interrupts.
// Only a thread itself can give that stack up, so it stays the thread's until the kernel has ended it, across runs.
#pragma once

#include <cstddef>

#include "unwind/process_memory.hpp"

namespace hotseam::agent {

// Any handler that asks for a signal stack runs on it, the JVM's crash report too. Only pages in use cost memory.
constexpr size_t kSignalStackSize = 128 * 1024;

// Its lowest address, or 0 if there is no memory.
unwind::Address signal_stack_of(int tid);
// Unless the current thread has one already.
void use_signal_stack(unwind::Address stack);
// The thread has ended, or is about to.
void expect_end_of_signal_stack(int tid);
// For threads that ended while no run was on.
void reclaim_signal_stacks();

// Whether the kernel's frame of one signal fits on this thread's own stack, below all that it has ever used. That first
// signal is how a thread that started without our hook gets its signal stack.
bool has_room_for_a_signal(int tid, const unwind::ProcessMemory& usual_memory);

bool is_alive(int tid);

}  // namespace hotseam::agent
