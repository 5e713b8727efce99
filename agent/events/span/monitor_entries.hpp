// A synchronized method gets its monitor before its first instruction. So that its span covers the wait, the span then
// begins at the JVM's event for contention.
#pragma once

#include <jvmti.h>

#include <memory>

#include "agent/events/span/trace_plan.hpp"

namespace hotseam::agent {

// Makes the callbacks ask this for the plan of the run, which may be null.
void add_monitor_callbacks(jvmtiEventCallbacks& callbacks, std::shared_ptr<TracePlan> (*present_plan)());

// Call it before the events are first switched on.
void prepare_monitor_entries(JNIEnv* jni);

// The events cost every contended monitor a little, so they are on only while such a method is traced.
void set_monitor_entry_events(jvmtiEnv* jvmti, jvmtiEventMode mode);

}  // namespace hotseam::agent
