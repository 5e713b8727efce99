#pragma once

#include <jni.h>

#include <string_view>

#include "base/result.hpp"
#include "hotspot/layout/vm_structs.hpp"
#include "hotspot/threads/threads.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::hotspot {

// `thread` is the current one, and `name` its name by JVMTI.
Result<ThreadLayout> read_thread_layout(const unwind::ProcessMemory& memory, const VmStructs& structs,
                                        const VmLayout& vm, JNIEnv* jni, jobject thread, std::string_view name);

// The JVM's record of a java.lang.Thread, or 0 if it is not running. It is freed when the thread ends.
Address java_thread_of(JNIEnv* jni, jobject thread);

// The kernel's id of a java.lang.Thread, or 0 if it is not running.
int tid_of(const unwind::ProcessMemory& memory, const VmLayout& vm, JNIEnv* jni, jobject thread);

}  // namespace hotseam::hotspot
