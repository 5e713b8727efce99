// Hears of a crash through libjvm's own imports, which leaves its log, its -XX:OnError commands, its exit status and
// its core dump as they are. Its error reporting begins by installing a second SIGSEGV handler with sigaction, and
// every way out of it ends in abort, exit or _exit.
#pragma once

#include "agent/run/resident.hpp"

namespace hotseam::agent {

// Has `finish` called before the JVM leaves through exit or _exit.
void install_exit_hooks(Resident& resident, void (*finish)());

// After those, and once `resident.ending` has its commands. It may be repeated. False if a crash may go unnoticed.
bool install_crash_hooks();

}  // namespace hotseam::agent
