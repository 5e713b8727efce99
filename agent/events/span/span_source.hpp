#pragma once

#include <jni.h>

namespace hotseam::agent {

// The Java API is in use. The present run records its spans from now on, and so does every later one.
void on_api_linked(JNIEnv* jni);

}  // namespace hotseam::agent
