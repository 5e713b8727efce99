// Tells what a thread parks on: a lock, a lock's condition, or something else, such as a latch, a future or work.
#pragma once

#include <jni.h>

#include <array>
#include <atomic>

#include "agent/events/lock/helper_class.hpp"
#include "agent/support/jvmti_helpers.hpp"
#include "base/result.hpp"

namespace hotseam::agent {

constexpr std::array kConditionClasses{"java/util/concurrent/locks/AbstractQueuedSynchronizer$ConditionObject",
                                       "java/util/concurrent/locks/AbstractQueuedLongSynchronizer$ConditionObject"};

enum class Blocker : uint8_t { other, lock, condition };

class Blockers {
 public:
  // What other locks are built on. A lock has an exclusive mode, so it overrides tryAcquire, and a latch does not.
  struct SynchronizerBase {
    const char* name;
    const char* signature;
    jclass type = nullptr;
    jmethodID try_acquire = nullptr;
  };

  // Until this has succeeded, every blocker is `other`.
  Status load_classes(JNIEnv* jni);
  Blocker kind_of(JNIEnv* jni, jobject blocker) const;

 private:
  static constexpr std::array kLockClasses{"java/util/concurrent/locks/ReentrantLock$Sync",
                                           "java/util/concurrent/locks/ReentrantReadWriteLock$Sync", kStampedLock,
                                           "java/util/concurrent/Semaphore$Sync"};

  std::array<jclass, kLockClasses.size()> locks_{};
  std::array<jclass, kConditionClasses.size()> conditions_{};
  std::array<SynchronizerBase, 2> bases_{{{"java/util/concurrent/locks/AbstractQueuedSynchronizer", "(I)Z"},
                                          {"java/util/concurrent/locks/AbstractQueuedLongSynchronizer", "(J)Z"}}};
  std::atomic<bool> are_known_{false};
};

}  // namespace hotseam::agent
