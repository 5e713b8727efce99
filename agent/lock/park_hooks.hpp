// Times the parks of java.util.concurrent's locks.
#pragma once

#include <jvmti.h>

#include "agent/event_source.hpp"

namespace hotseam::agent {

inline bool has_virtual_threads(const hotspot::VmStructs& structs) {
  return structs.find(hotspot::VmStructs::Kind::offset, "JavaThread::_vthread").has_value();
}

// The hooks are placed once and stay, idle between runs. Gives what the profile will lack.
std::vector<std::string> hook_parks(JNIEnv* jni, const SourceContext& context);

// False if another tool has undone them. It does not call the JVM.
bool park_hooks_are_in_place();

// For the JVMTI event of that name.
void JNICALL on_class_file_load(jvmtiEnv* jvmti, JNIEnv* jni, jclass redefined, jobject loader, const char* name,
                                jobject domain, jint size, const unsigned char* bytes, jint* new_size,
                                unsigned char** new_bytes);

}  // namespace hotseam::agent
