#include "agent/events/lock/blockers.hpp"

#include <algorithm>

namespace hotseam::agent {
namespace {

bool is_exclusive(JNIEnv* jni, jobject synchronizer, const Blockers::SynchronizerBase& base) {
  jclass type = jni->GetObjectClass(synchronizer);
  const bool overrides = jni->GetMethodID(type, "tryAcquire", base.signature) != base.try_acquire;
  jni->DeleteLocalRef(type);
  return overrides;
}

}  // namespace

Status Blockers::load_classes(JNIEnv* jni) {
  if (are_known_) return kOk;
  const char* missing = nullptr;
  const auto load = [&](const char* name) {
    jclass type = kept_class(jni, jni->FindClass(name));
    if (type == nullptr) missing = name;
    return type;
  };
  std::ranges::transform(kLockClasses, locks_.begin(), load);
  std::ranges::transform(kConditionClasses, conditions_.begin(), load);
  for (SynchronizerBase& base : bases_) {
    base.type = load(base.name);
    if (base.type != nullptr) base.try_acquire = jni->GetMethodID(base.type, "tryAcquire", base.signature);
    jni->ExceptionClear();
    if (base.try_acquire == nullptr) missing = base.name;
  }
  if (missing != nullptr) return Error{std::string("this JDK has no ") + missing};
  are_known_ = true;
  return kOk;
}

Blocker Blockers::kind_of(JNIEnv* jni, jobject blocker) const {
  if (blocker == nullptr || !are_known_) return Blocker::other;
  const auto is_a = [&](jclass type) { return jni->IsInstanceOf(blocker, type) == JNI_TRUE; };
  if (std::ranges::any_of(conditions_, is_a)) return Blocker::condition;
  if (std::ranges::any_of(locks_, is_a)) return Blocker::lock;
  const auto base = std::ranges::find_if(bases_, is_a, &SynchronizerBase::type);
  return base != bases_.end() && is_exclusive(jni, blocker, *base) ? Blocker::lock : Blocker::other;
}

}  // namespace hotseam::agent
