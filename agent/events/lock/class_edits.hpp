// The changes to the JDK's own classes that make them call the helper class. They stay after a run.
#pragma once

#include <jvmti.h>

#include "base/result.hpp"

namespace hotseam::agent {

// From JDK 21 on, each park and each await is to tell of its blocker.
Status edit_parking(jvmtiEnv* jvmti, JNIEnv* jni);

// Before JDK 14, StampedLock spins for milliseconds before it parks, so its slow paths are to be timed as a whole.
Status edit_stamped_lock(jvmtiEnv* jvmti, JNIEnv* jni);

// Whether an edit had to retransform a class that was loaded already.
bool has_retransformed();

// False if another tool has changed a class so that its edit no longer fits. It does not call the JVM.
bool edits_are_in_place();

// For the JVMTI event of that name.
void JNICALL on_class_file_load(jvmtiEnv* jvmti, JNIEnv* jni, jclass redefined, jobject loader, const char* name,
                                jobject domain, jint size, const unsigned char* bytes, jint* new_size,
                                unsigned char** new_bytes);

}  // namespace hotseam::agent
