// Keeps the application's use of signals and ours apart, by standing in for some functions of the C library:
// - a handler for SIGSEGV or SIGBUS goes behind ours, which passes on all faults but our own;
// - before anybody takes the sampling signal, the clocks move to another;
// - a thread that blocks all signals does not block ours.
#pragma once

#include <csignal>

namespace hotseam::agent {

// Once, after g_sampler is set. The hooks stay for the life of the process.
void install_signal_hooks();

// For another hook on sigaction, to call first.
void before_handler_changes(int signal, const struct sigaction* action);

}  // namespace hotseam::agent
