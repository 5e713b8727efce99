// Checks which of the requested events this JVM and this kernel allow.
#pragma once

#include <jni.h>

#include "agent/clocks/cpu_clocks.hpp"

namespace hotseam::agent {

// Fails unless all of it can be done.
Result<ClockKind> check_sampling(JavaVM* vm, const Options& options, int signal);

// Takes out of `options` what cannot be done. Gives the warning for that, or an error if no event is left.
Result<std::string> reduce_to_available(JavaVM* vm, Options& options, int signal);

}  // namespace hotseam::agent
