// A thread's state as java.lang.Thread has it, read from outside the thread.
#pragma once

#include <jni.h>

#include "hotspot/threads/threads.hpp"

namespace hotseam::hotspot {

struct StatusLayout {
  Offset holder = kAbsent;  // in a java.lang.Thread, where it keeps the status in an object apart
  Offset status = kAbsent;
};

StatusLayout read_status_layout(JNIEnv* jni);

// JVMTI's bits, or 0. The collector may be moving the object, so only a value that a live thread can have is believed.
template <Memory M>
uint32_t thread_status(const M& memory, const VmLayout& vm, const ThreadLayout& threads, StatusLayout layout,
                       Address java_thread) {
  if (layout.status == kAbsent || !threads.can_read_java_names) return 0;
  Reads in(memory);
  const ThreadView thread(memory, vm, threads, java_thread);
  Address object = thread.object(in);
  if (layout.holder != kAbsent) object = References(in, threads.references).in_field(object + layout.holder);
  const uint32_t status = in.u32(object + layout.status);
  for (const uint32_t possible : {0x5, 0xe1, 0x191, 0x1a1, 0x291, 0x2a1, 0x401}) {
    if (status == possible && in.ok()) return status;
  }
  return 0;
}

}  // namespace hotseam::hotspot
