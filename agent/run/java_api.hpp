// The native methods of java/hotseam/api/Agent.java.
#pragma once

#include <jvmti.h>

namespace hotseam::agent {

// For that class's own call as it is initialized. False if there is no memory for spans.
bool link_api(JNIEnv* jni, jclass agent);

// For copies of the class that found no agent then, as before an attach.
void link_loaded_apis(jvmtiEnv* jvmti, JNIEnv* jni);

}  // namespace hotseam::agent
