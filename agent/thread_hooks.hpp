// Tells CpuClocks of each thread as it starts and ends. JVMTI would tell only of Java threads, and not of the
// collector's, the compilers' or those of JNI libraries.
#pragma once

#include "agent/cpu_clocks.hpp"

namespace hotseam::agent {

// `clocks` and `sampler` live as long as the process.
Status install_thread_hooks(CpuClocks& clocks, Sampler& sampler);

// Takes in libraries loaded since. It may wait for the dynamic loader's lock.
void refresh_thread_hooks();

}  // namespace hotseam::agent
