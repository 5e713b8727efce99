// Detects a crash by hooking libjvm's imports. That leaves the JVM's log, -XX:OnError commands, exit status and core
// dump unchanged. The JVM's error reporting begins by installing a second SIGSEGV handler with sigaction, and always
// ends in abort, exit or _exit.
#pragma once

#include "agent/crash/crash_handler.hpp"

namespace hotseam::agent {

// Has `finish` called before the JVM leaves through exit or _exit. g_sampler must be set.
void install_exit_hooks(const void* address_in_libjvm, RunEnd& run_end, void (*finish)());

// Call it after install_exit_hooks, once `run_end` has its commands. It may be repeated. False if a crash may go
// unnoticed.
bool install_crash_hooks();

}  // namespace hotseam::agent
