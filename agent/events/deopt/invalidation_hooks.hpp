// The hooks that detect invalidated code and its causes.
#pragma once

#include <jvmti.h>

#include "agent/events/deopt/invalidations.hpp"

namespace hotseam::agent {

CallSiteMethods find_call_site_methods(JNIEnv* jni);

// Call it once the JVM has started. Gives a sentence for each hook that could not be placed.
std::vector<std::string> hook_invalidations(jvmtiEnv* jvmti, const CallSiteMethods& call_sites, int vm_tid);
void unhook_invalidations();

// For the events ClassLoad and ClassPrepare: a class counts for the hierarchy once it is loaded or, later, linked.
void on_class_added(jvmtiEnv* jvmti, jclass added);

}  // namespace hotseam::agent
