#include "agent/events/lock/blockers.hpp"

#include <algorithm>
#include <atomic>

#include "agent/events/lock/helper_class.hpp"

namespace hotseam::agent {
namespace {

constexpr std::array kLockClasses{"java/util/concurrent/locks/ReentrantLock$Sync",
                                  "java/util/concurrent/locks/ReentrantReadWriteLock$Sync", kStampedLock,
                                  "java/util/concurrent/Semaphore$Sync"};

// What other locks are built on. A lock has an exclusive mode, so it overrides tryAcquire, and a latch does not.
struct SynchronizerBase {
  const char* name;
  const char* signature;
  jclass type = nullptr;
  jmethodID try_acquire = nullptr;
};

struct BlockerClasses {
  std::array<jclass, kLockClasses.size()> locks{};
  std::array<jclass, kConditionClasses.size()> conditions{};
  std::array<SynchronizerBase, 2> bases{{{"java/util/concurrent/locks/AbstractQueuedSynchronizer", "(I)Z"},
                                         {"java/util/concurrent/locks/AbstractQueuedLongSynchronizer", "(J)Z"}}};
  std::atomic<bool> are_known{false};
};
constinit BlockerClasses g_blockers;

bool is_exclusive(JNIEnv* jni, jobject synchronizer, const SynchronizerBase& base) {
  jclass type = jni->GetObjectClass(synchronizer);
  const bool overrides = jni->GetMethodID(type, "tryAcquire", base.signature) != base.try_acquire;
  jni->DeleteLocalRef(type);
  return overrides;
}

}  // namespace

jclass kept_class(JNIEnv* jni, jclass local) {
  jni->ExceptionClear();
  if (local == nullptr) return nullptr;
  auto* global = static_cast<jclass>(jni->NewGlobalRef(local));
  jni->DeleteLocalRef(local);
  return global;
}

Status learn_blockers(JNIEnv* jni) {
  if (g_blockers.are_known) return kOk;
  const char* missing = nullptr;
  const auto load = [&](const char* name) {
    jclass type = kept_class(jni, jni->FindClass(name));
    if (type == nullptr) missing = name;
    return type;
  };
  std::ranges::transform(kLockClasses, g_blockers.locks.begin(), load);
  std::ranges::transform(kConditionClasses, g_blockers.conditions.begin(), load);
  for (SynchronizerBase& base : g_blockers.bases) {
    base.type = load(base.name);
    if (base.type != nullptr) base.try_acquire = jni->GetMethodID(base.type, "tryAcquire", base.signature);
    jni->ExceptionClear();
    if (base.try_acquire == nullptr) missing = base.name;
  }
  if (missing != nullptr) return Error{std::string("this JDK has no ") + missing};
  g_blockers.are_known = true;
  return kOk;
}

Blocker kind_of_blocker(JNIEnv* jni, jobject blocker) {
  if (blocker == nullptr || !g_blockers.are_known) return Blocker::other;
  const auto is_a = [&](jclass type) { return jni->IsInstanceOf(blocker, type) == JNI_TRUE; };
  if (std::ranges::any_of(g_blockers.conditions, is_a)) return Blocker::condition;
  if (std::ranges::any_of(g_blockers.locks, is_a)) return Blocker::lock;
  const auto base = std::ranges::find_if(g_blockers.bases, is_a, &SynchronizerBase::type);
  return base != g_blockers.bases.end() && is_exclusive(jni, blocker, *base) ? Blocker::lock : Blocker::other;
}

}  // namespace hotseam::agent
