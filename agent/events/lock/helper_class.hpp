// The bytecode that the agent adds to the JDK. It defines one class, beside LockSupport. In Java that would read:
//
//   final class HotseamHooks {
//     @DontInline @Hidden static void setBlocker(Thread thread, Object next) {
//       Object last = LockSupport.getBlocker(thread);
//       LockSupport.setCurrentBlocker(next);
//       if (next instanceof AbstractOwnableSynchronizer | next instanceof StampedLock | next instanceof Condition)
//         begin(thread, next);
//       if (the same for last) end(thread, last);
//     }
//     static void setCurrentBlocker(Object next) { setBlocker(Thread.currentThread(), next); }
//     static void relay() { inside(); }
//     static native void begin(Thread thread, Object blocker);    // and likewise end, acquiring and acquired
//     static native void inside();
//   }
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace hotseam::agent {

constexpr const char* kHelperClass = "java/util/concurrent/locks/HotseamHooks";
constexpr const char* kLockSupport = "java/util/concurrent/locks/LockSupport";
constexpr const char* kStampedLock = "java/util/concurrent/locks/StampedLock";
constexpr const char* kSynchronizer = "java/util/concurrent/locks/AbstractOwnableSynchronizer";
constexpr const char* kCondition = "java/util/concurrent/locks/Condition";
constexpr const char* kTakesThreadAndBlocker = "(Ljava/lang/Thread;Ljava/lang/Object;)V";
constexpr const char* kTakesBlocker = "(Ljava/lang/Object;)V";

std::string helper_class_file();

// The StampedLock of JDK 8 or 11, whose calls of acquireRead and acquireWrite go through methods such as:
//
//   private final long timedAcquireRead(boolean interruptible, long deadline) {
//     HotseamHooks.acquiring(Thread.currentThread(), this);
//     try { return acquireRead(interruptible, deadline); } finally { HotseamHooks.acquired(the same); }
//   }
Result<std::string> with_timed_acquires(std::string_view stamped_lock);

}  // namespace hotseam::agent
