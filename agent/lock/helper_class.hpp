// The one class that the agent defines, beside LockSupport. In Java it would read:
//
//   final class HotseamHooks {
//     @DontInline @Hidden static void setBlocker(Thread thread, Object next) {
//       Object last = LockSupport.getBlocker(thread);
//       LockSupport.setCurrentBlocker(next);
//       if (next instanceof AbstractOwnableSynchronizer | next instanceof StampedLock) begin(thread, next);
//       if (last instanceof AbstractOwnableSynchronizer | last instanceof StampedLock) end(thread, last);
//     }
//     static void relay() { inside(); }
//     static native void begin(Thread thread, Object blocker);
//     static native void end(Thread thread, Object blocker);
//     static native void inside();
//   }
#pragma once

#include <string>

namespace hotseam::agent {

constexpr const char* kHelperClass = "java/util/concurrent/locks/HotseamHooks";
constexpr const char* kLockSupport = "java/util/concurrent/locks/LockSupport";
constexpr const char* kStampedLock = "java/util/concurrent/locks/StampedLock";
constexpr const char* kSynchronizer = "java/util/concurrent/locks/AbstractOwnableSynchronizer";
constexpr const char* kTakesThreadAndBlocker = "(Ljava/lang/Thread;Ljava/lang/Object;)V";

std::string helper_class_file();

}  // namespace hotseam::agent
