#pragma once

#include "base/result.hpp"

namespace hotseam::agent {

// Installs the handler on SIGURG or, if somebody has that, on another signal that nobody uses. It stays after a run,
// because a signal that is still pending might end the process. A later run finds it there.
Result<int> install_sample_handler(int except = 0);

// Call it once nothing sends that signal any more.
void remove_sample_handler(int signal);
bool sample_handler_is_installed(int signal);

}  // namespace hotseam::agent
