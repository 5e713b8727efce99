// The JVMTI environment that every run has. Each further one makes every virtual thread dearer, so the events that are
// on by default share it.
#pragma once

#include <jvmti.h>

#include <atomic>

namespace hotseam::agent {

// The JVM's table of callbacks is set once, and passes events on to these.
struct SharedJvmti {
  jvmtiEnv* environment = nullptr;
  std::atomic<jvmtiEventDynamicCodeGenerated> on_generated_code{nullptr};  // it is enabled throughout a run
  std::atomic<jvmtiEventClassLoad> on_class{nullptr};                      // also for ClassPrepare
  std::atomic<jvmtiEventGarbageCollectionStart> on_collection_start{nullptr};
  std::atomic<jvmtiEventGarbageCollectionFinish> on_collection_finish{nullptr};
};

inline constinit SharedJvmti g_shared_jvmti;

}  // namespace hotseam::agent
