#pragma once

#include <jvmti.h>

#include "agent/profiler.hpp"

namespace hotseam::agent {

// Tells the profiler of the JVM's start and death, of its threads' names and of its stubs'. No capability is taken,
// so nothing changes in how the JVM runs the application.
Status subscribe(jvmtiEnv* jvmti, Profiler& profiler);

}  // namespace hotseam::agent
