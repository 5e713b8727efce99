// The timer of each thread that ThreadInfo.getBlockedTime reads. While contention is monitored, Object.notify starts
// that of the thread that it picks, so this is the JVM's own record of when a thread was notified.
#pragma once

#include <jni.h>

#include <optional>

#include "hotspot/layout/vm_layout.hpp"
#include "hotspot/layout/vm_structs.hpp"
#include "unwind/process_memory.hpp"

namespace hotseam::hotspot {

// As ThreadMXBean.setThreadContentionMonitoringEnabled does, but it loads no class. Gives what the setting was, or
// nothing if the JDK lacks the module java.management.
std::optional<bool> set_contention_monitoring(JNIEnv* jni, bool is_on);

struct BlockedTimer {
  Offset statistics = 0;  // in a JavaThread
  uint64_t zero_ns = 0;   // of the JVM's timers, on CLOCK_MONOTONIC

  // On CLOCK_MONOTONIC; 0 if it is not running.
  uint64_t running_since(const unwind::ProcessMemory& memory, Address java_thread) const;
};

// VMStructs does not tell of it, so this watches what Thread.sleep changes in the current thread, `java_thread`.
// Contention must be monitored.
std::optional<BlockedTimer> find_blocked_timer(const unwind::ProcessMemory& memory, const VmStructs& structs,
                                               JNIEnv* jni, Address java_thread);

}  // namespace hotseam::hotspot
