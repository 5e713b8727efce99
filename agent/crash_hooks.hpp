// Hears of a crash through libjvm's own imports, which leaves its log, its -XX:OnError commands, its exit status and
// its core dump as they are. Its error reporting begins by installing a second SIGSEGV handler with sigaction, and
// every way out of it ends in abort, exit or _exit.
#pragma once

#include "agent/profiler.hpp"

namespace hotseam::agent {

void install_crash_hooks(Profiler& profiler, const void* address_in_libjvm);

}  // namespace hotseam::agent
