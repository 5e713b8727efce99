// Tells CpuClocks of each thread as it starts and ends. JVMTI would tell only of Java threads, and not of the
// collector's, the compilers' or those of JNI libraries.
#pragma once

#include <functional>

#include "agent/clocks/cpu_clocks.hpp"

namespace hotseam::agent {

// Call each once: the first before g_sampler is set, the second after. While no run is on, the hooks only pass calls
// on.
Status prepare_thread_hooks();
void install_thread_hooks();

// Starts a thread of ours, which the hook does not see, so that it too is sampled from its start.
Status start_sampled_thread(const char* name, std::function<void()> routine);

// For a thread that may have started before the run did.
void watch_for_end_of_current_thread();

// Takes in the libraries loaded so far. It may wait for the dynamic loader's lock.
void refresh_thread_hooks();

}  // namespace hotseam::agent
