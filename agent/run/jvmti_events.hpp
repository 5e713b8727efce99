// What the agent learns through JVMTI. None of this takes a capability.
#pragma once

#include "agent/record/recorder.hpp"
#include "agent/run/agent_state.hpp"

namespace hotseam::agent {

// Call it once, after g_agent is set and before the other functions here.
Status subscribe();

// Switches the events that name threads and stubs. Enable them once the gate is open. Only a thread of the JVM can
// disable them, so after a run that ends by itself, the next thread to start does that.
void enable_naming_events(bool vm_is_live);
void disable_naming_events();

// Sets `sampler.threads` if it can. An error tells what the names will lack.
Status load_thread_layout(JNIEnv* jni);

// Sends the names of all Java threads. It covers those that get no start or end event during the run.
void send_all_names(JNIEnv* jni);

void describe_jvm(Recorder& recorder);

}  // namespace hotseam::agent
