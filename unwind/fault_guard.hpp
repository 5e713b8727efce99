#pragma once

#include <csignal>

#include "base/result.hpp"

namespace hotseam::unwind {

// Puts a handler for SIGSEGV and SIGBUS in front of the present ones. It turns a fault in ProcessMemory into a failed
// read, and passes on every other. It stays for the life of the process.
Status install_fault_guard();

// As sigaction, for SIGSEGV or SIGBUS, as if our handler were not there. It stays in front.
int sigaction_behind_guard(int signal, const struct sigaction* action, struct sigaction* previous);

// The C library's own sigaction. With libjsig preloaded, the usual one would queue us behind the JVM.
int real_sigaction(int signal, const struct sigaction* action, struct sigaction* previous);

// Whatever other libraries or hooks stand in for its functions.
const void* address_in_c_library();

}  // namespace hotseam::unwind
