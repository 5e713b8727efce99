#pragma once

#include "cli/attach/target.hpp"

namespace hotseam::cli {

// A stopped JVM would take a command only when it goes on, long after we have given up.
Status check_is_running(const Target& target);

// SIGQUIT ends a process that does not catch it, and makes a JVM that takes no attach print its threads to the
// application's output. So this succeeds only on evidence that the JVM will start its listener.
Status check_ready_for_signal(const Target& target);

}  // namespace hotseam::cli
