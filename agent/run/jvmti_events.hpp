// What the agent learns through JVMTI. None of this takes a capability.
#pragma once

#include "agent/record/recorder.hpp"
#include "agent/run/resident.hpp"

namespace hotseam::agent {

struct VmListener {
  void (*on_init)(JNIEnv* jni);
  void (*on_death)(JNIEnv* jni);
};

// Once, before the rest.
Status subscribe(Resident& resident, VmListener listener);

// The events that name threads and stubs, once the gate is open. Only a thread of the JVM can turn them off, so after
// a run that ends by itself, the next thread to start does.
void enable_naming_events(bool vm_is_live);
void disable_naming_events();

// Sets `sampler.threads` if it can. An error tells what the names will lack.
Status learn_thread_layout(JNIEnv* jni);

// For threads that started before there were events, and those that will have none at their end.
void send_all_names(JNIEnv* jni);

void describe_jvm(Recorder& recorder);

}  // namespace hotseam::agent
