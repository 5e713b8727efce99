#include "agent/events/lock/found_waits.hpp"

#include "agent/events/lock/blockers.hpp"
#include "agent/support/jvmti_helpers.hpp"

namespace hotseam::agent {
namespace {

// Frees the local references that are made while it lasts.
class LocalReferences {
 public:
  explicit LocalReferences(JNIEnv* jni, jint count = 32) : jni_(jni), is_pushed_(jni->PushLocalFrame(count) == JNI_OK) {
    jni->ExceptionClear();
  }
  LocalReferences(const LocalReferences&) = delete;
  LocalReferences& operator=(const LocalReferences&) = delete;
  ~LocalReferences() {
    if (is_pushed_) jni_->PopLocalFrame(nullptr);
  }

 private:
  JNIEnv* jni_;
  bool is_pushed_;
};

class WaitFinder {
 public:
  WaitFinder(LockCapture& capture, JNIEnv* jni) : capture_(capture), jni_(jni) {}

  void find_platform_threads() {
    const LocalReferences scope(jni_);
    for_each_java_thread(capture_.jvmti, jni_, [&](jthread thread) { examine(thread); });
  }

  // JVMTI does not list them, but the JDK does for its thread dumps.
  bool find_virtual_threads() {
    const LocalReferences scope(jni_);
    if (!has_had_virtual_threads()) return true;
    constexpr const char* kContainers = "jdk/internal/vm/ThreadContainers";
    return examine_container(call_static(kContainers, "root", "()Ljdk/internal/vm/ThreadContainer;"));
  }

 private:
  // Null for an exception, which is cleared.
  jobject checked(jobject result) {
    if (jni_->ExceptionCheck() == JNI_FALSE) return result;
    jni_->ExceptionClear();
    return nullptr;
  }

  template <class... Arguments>
  jobject call_static(const char* holder, const char* name, const char* signature, Arguments... arguments) {
    jclass type = jni_->FindClass(holder);
    jmethodID method = type != nullptr ? jni_->GetStaticMethodID(type, name, signature) : nullptr;
    return checked(method != nullptr ? jni_->CallStaticObjectMethod(type, method, arguments...) : nullptr);
  }

  jobject call(jobject object, const char* name, const char* signature) {
    jmethodID method = object != nullptr ? jni_->GetMethodID(jni_->GetObjectClass(object), name, signature) : nullptr;
    return checked(method != nullptr ? jni_->CallObjectMethod(object, method) : nullptr);
  }

  jobject field(jobject object, const char* name, const char* type) {
    jfieldID id = object != nullptr ? jni_->GetFieldID(jni_->GetObjectClass(object), name, type) : nullptr;
    return checked(id != nullptr ? jni_->GetObjectField(object, id) : nullptr);
  }

  // Not by FindClass, which would start their scheduler.
  bool has_had_virtual_threads() {
    jobject type =
        call_static("java/lang/Class", "forName", "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;",
                    jni_->NewStringUTF("java.lang.VirtualThread"), JNI_FALSE, jobject{});
    jint status = 0;
    capture_.jvmti->GetClassStatus(static_cast<jclass>(type), &status);
    return (status & JVMTI_CLASS_STATUS_INITIALIZED) != 0;
  }

  // False if that method of the container gives no stream.
  template <class Visitor>
  bool for_each_in(jobject container, const char* method, Visitor visit) {
    jobject stream = call(container, method, "()Ljava/util/stream/Stream;");
    auto* array = static_cast<jobjectArray>(call(stream, "toArray", "()[Ljava/lang/Object;"));
    for (jsize i = 0, size = array != nullptr ? jni_->GetArrayLength(array) : 0; i < size; ++i) {
      const LocalReferences scope(jni_);
      visit(jni_->GetObjectArrayElement(array, i));
    }
    return array != nullptr;
  }

  bool examine_container(jobject container) {
    bool is_whole = for_each_in(container, "threads", [&](jthread thread) {
      if (capture_.is_virtual(jni_, thread)) examine(thread);
    });
    return for_each_in(container, "children", [&](jobject child) { is_whole &= examine_container(child); }) && is_whole;
  }

  void examine(jthread thread) {
    const LocalReferences scope(jni_);
    jobject blocker = jni_->GetObjectField(thread, capture_.fields.park_blocker);
    const Blocker kind = capture_.blockers.kind_of(jni_, blocker);
    if (kind == Blocker::lock) capture_.begin_wait(jni_, thread, WaitKind::found_park, blocker, false);
    if (kind == Blocker::condition) capture_.begin_wait(jni_, thread, WaitKind::signal, nullptr, false);
    jint state = 0;
    if (blocker == nullptr) capture_.jvmti->GetThreadState(thread, &state);
    if ((state & (JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER | JVMTI_THREAD_STATE_IN_OBJECT_WAIT)) == 0) return;
    jobject monitor = capture_.is_virtual(jni_, thread) ? monitor_of_virtual(thread) : nullptr;
    capture_.begin_wait(jni_, thread, WaitKind::reentry, monitor, false);
  }

  // Null on JDK 21, where such a thread stays on its carrier and can be read there.
  jobject monitor_of_virtual(jthread thread) {
    jobject snapshot = call_static("jdk/internal/vm/ThreadSnapshot", "of",
                                   "(Ljava/lang/Thread;)Ljdk/internal/vm/ThreadSnapshot;", thread);
    // Its accessors give nothing for a thread that has been notified.
    jobject blocker = field(snapshot, "blocker", "Ljdk/internal/vm/ThreadSnapshot$ThreadBlocker;");
    return field(blocker, "obj", "Ljava/lang/Object;");
  }

  LockCapture& capture_;
  JNIEnv* jni_;
};

}  // namespace

Status find_waits_in_progress(LockCapture& capture, JNIEnv* jni) {
  WaitFinder finder(capture, jni);
  finder.find_platform_threads();
  if (capture.fields.virtual_class == nullptr || finder.find_virtual_threads()) return kOk;
  return Error{"waits that virtual threads began before the run may be missing: this JDK does not list them"};
}

}  // namespace hotseam::agent
