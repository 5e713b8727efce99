#pragma once

#include <csignal>

namespace hotseam::unwind {

// What was installed before on_fault.
extern struct sigaction g_next_segv_action;
extern struct sigaction g_next_bus_action;

void raise_with_default_action(int signal);

void on_fault(int signal, siginfo_t* info, void* context);

}  // namespace hotseam::unwind
