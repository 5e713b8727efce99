// Tells what a thread parks on: a lock, a lock's condition, or something else, such as a latch, a future or work.
#pragma once

#include <jni.h>

#include <array>

#include "base/result.hpp"

namespace hotseam::agent {

constexpr std::array kConditionClasses{"java/util/concurrent/locks/AbstractQueuedSynchronizer$ConditionObject",
                                       "java/util/concurrent/locks/AbstractQueuedLongSynchronizer$ConditionObject"};

enum class Blocker : uint8_t { other, lock, condition };

// Loads the classes that tell them apart. Until then, each is `other`.
Status learn_blockers(JNIEnv* jni);

Blocker kind_of_blocker(JNIEnv* jni, jobject blocker);

// A global reference, or null with no exception left.
jclass kept_class(JNIEnv* jni, jclass local);

}  // namespace hotseam::agent
