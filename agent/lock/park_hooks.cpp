#include "agent/lock/park_hooks.hpp"

#include <algorithm>
#include <cstring>

#include "agent/contained.hpp"
#include "agent/lock/class_file.hpp"
#include "agent/lock/helper_class.hpp"
#include "agent/lock/lock_capture.hpp"
#include "hotspot/vm_flags.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;
using Park = void(JNIEnv*, jobject unsafe, jboolean is_absolute, jlong time);

// What a thread parks on when it waits for a lock, and not for a condition, a latch, a future or work.
constexpr std::array kLockClasses{"java/util/concurrent/locks/ReentrantLock$Sync",
                                  "java/util/concurrent/locks/ReentrantReadWriteLock$Sync", kStampedLock,
                                  "java/util/concurrent/Semaphore$Sync"};

struct ParkHooks {
  std::array<jclass, kLockClasses.size()> lock_classes;
  jclass helper;
  int64_t native_function;  // where a Method is followed by it

  jclass unsafe;
  jmethodID park;
  jfieldID blocker;
  Park* original_park;
  std::atomic<bool> is_park_hooked;
  std::atomic<bool> wants_edit;
  std::atomic<bool> is_edited;
} g_hooks;

bool is_lock(JNIEnv* jni, jobject blocker) {
  return blocker != nullptr && std::any_of(g_hooks.lock_classes.begin(), g_hooks.lock_classes.end(),
                                           [&](jclass type) { return jni->IsInstanceOf(blocker, type) == JNI_TRUE; });
}

void JNICALL on_blocker_set(JNIEnv* jni, jclass /*helper*/, jthread thread, jobject blocker) {
  if (g_lock_capture->is_on && is_lock(jni, blocker)) g_lock_capture->begin_wait(jni, thread, WaitKind::park);
}

void JNICALL on_blocker_cleared(JNIEnv* jni, jclass /*helper*/, jthread thread, jobject blocker) {
  constexpr uint64_t kHelperFrames = 2;
  if (!g_lock_capture->is_on) return;
  g_lock_capture->end_wait(jni, thread, WaitKind::park, blocker,
                           unwind::caller_by_frame_pointer(__builtin_frame_address(0)), kHelperFrames);
}

// Apart, because a local whose address is taken would rule out a tail call.
[[gnu::noinline]] jthread current_thread(jvmtiEnv* jvmti) {
  jthread thread = nullptr;
  jvmti->GetCurrentThread(&thread);
  return thread;
}

// Other parks end in a tail call, so that no frame of ours stays on an idle thread's stack.
void JNICALL on_park(JNIEnv* jni, jobject unsafe, jboolean is_absolute, jlong time) {
  LockCapture& capture = *g_lock_capture;
  jthread thread = capture.is_on ? current_thread(capture.jvmti) : nullptr;
  jobject blocker = thread != nullptr ? jni->GetObjectField(thread, g_hooks.blocker) : nullptr;
  if (!is_lock(jni, blocker)) return g_hooks.original_park(jni, unsafe, is_absolute, time);
  capture.begin_wait(jni, thread, WaitKind::park);
  g_hooks.original_park(jni, unsafe, is_absolute, time);
  if (!capture.is_on) return;
  // Thread.stop may have left an exception, with which JNI must not be called.
  jthrowable pending = jni->ExceptionOccurred();
  if (pending != nullptr) jni->ExceptionClear();
  capture.end_wait(jni, thread, WaitKind::park, blocker, unwind::caller_by_frame_pointer(__builtin_frame_address(0)));
  if (pending != nullptr) jni->Throw(pending);
}

// The JVM warns on the application's standard output unless the caller is one of the JDK's own classes.
void JNICALL register_park(JNIEnv* jni, jclass /*helper*/) {
  const JNINativeMethod park{const_cast<char*>("park"), const_cast<char*>("(ZJ)V"), reinterpret_cast<void*>(on_park)};
  g_hooks.is_park_hooked = jni->RegisterNatives(g_hooks.unsafe, &park, 1) == JNI_OK;
}

// Null, with no exception left, if there is none.
jclass kept(JNIEnv* jni, jclass local) {
  jni->ExceptionClear();
  if (local == nullptr) return nullptr;
  auto* global = static_cast<jclass>(jni->NewGlobalRef(local));
  jni->DeleteLocalRef(local);
  return global;
}

Address word_at(Address address) {
  return unwind::read_word(g_lock_capture->sampler.memory(), address).value_or(0);
}

Address place_of_native_function(jmethodID method) {
  return word_at(reinterpret_cast<Address>(method)) + g_hooks.native_function;
}

// Not by RegisterNatives, for its warning. The method has never run, and points to the JVM's code that would throw.
bool bind(JNIEnv* jni, jclass helper, const char* name, const char* signature, void* function) {
  jmethodID method = jni->GetStaticMethodID(helper, name, signature);
  jni->ExceptionClear();
  const Address place = place_of_native_function(method);
  if (method == nullptr || !g_lock_capture->libjvm.contains(word_at(place))) return false;
  *reinterpret_cast<void**>(place) = function;
  return true;
}

Status define_helper(JNIEnv* jni, const hotspot::VmStructs& structs) {
  if (g_hooks.helper != nullptr) return kOk;
  for (size_t i = 0; i < kLockClasses.size(); ++i) {
    g_hooks.lock_classes[i] = kept(jni, jni->FindClass(kLockClasses[i]));
    if (g_hooks.lock_classes[i] == nullptr) return Error{std::string("this JDK has no ") + kLockClasses[i]};
  }
  g_hooks.native_function = structs.find(hotspot::VmStructs::Kind::size, "Method").value_or(0);
  const std::string file = helper_class_file();
  jclass helper = kept(jni, jni->DefineClass(kHelperClass, nullptr, reinterpret_cast<const jbyte*>(file.data()),
                                             static_cast<jsize>(file.size())));
  if (helper == nullptr || g_hooks.native_function == 0 ||
      !bind(jni, helper, "begin", kTakesThreadAndBlocker, reinterpret_cast<void*>(on_blocker_set)) ||
      !bind(jni, helper, "end", kTakesThreadAndBlocker, reinterpret_cast<void*>(on_blocker_cleared)) ||
      !bind(jni, helper, "inside", "()V", reinterpret_cast<void*>(register_park))) {
    return Error{"this JVM refuses the agent's helper class"};
  }
  g_hooks.helper = helper;
  return kOk;
}

// RegisterNatives, unlike a new pointer, also throws away the wrapper that may have been compiled for the old one.
Status hook_unsafe(JNIEnv* jni) {
  if (g_hooks.is_park_hooked) return kOk;
  const Error failure{"cannot hook Unsafe.park"};
  g_hooks.unsafe = kept(jni, jni->FindClass("jdk/internal/misc/Unsafe"));
  if (g_hooks.unsafe == nullptr) g_hooks.unsafe = kept(jni, jni->FindClass("sun/misc/Unsafe"));
  jclass thread = kept(jni, jni->FindClass("java/lang/Thread"));
  if (g_hooks.unsafe == nullptr || thread == nullptr) return failure;
  g_hooks.blocker = jni->GetFieldID(thread, "parkBlocker", "Ljava/lang/Object;");
  g_hooks.park = g_hooks.blocker != nullptr ? jni->GetMethodID(g_hooks.unsafe, "park", "(ZJ)V") : nullptr;
  jni->ExceptionClear();
  g_hooks.original_park = reinterpret_cast<Park*>(word_at(place_of_native_function(g_hooks.park)));
  if (g_hooks.park == nullptr || g_hooks.original_park == nullptr) return failure;
  jni->CallStaticVoidMethod(g_hooks.helper, jni->GetStaticMethodID(g_hooks.helper, "relay", "()V"));
  jni->ExceptionClear();
  return g_hooks.is_park_hooked ? Status(kOk) : failure;
}

// The event stays on, so that the edit is made again when another agent transforms the class.
Status edit_lock_support(JNIEnv* jni) {
  jvmtiEnv* jvmti = g_lock_capture->jvmti;
  jclass support = kept(jni, jni->FindClass(kLockSupport));
  // The helper must not be the first to load a class, in the middle of a park.
  const bool has_callees = support != nullptr && kept(jni, jni->FindClass(kSynchronizer)) != nullptr &&
                           jni->GetStaticMethodID(support, "setCurrentBlocker", "(Ljava/lang/Object;)V") != nullptr;
  jni->ExceptionClear();
  g_hooks.wants_edit = has_callees;
  jvmtiError error = jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr);
  if (error == JVMTI_ERROR_NONE && has_callees) error = jvmti->RetransformClasses(1, &support);
  if (error == JVMTI_ERROR_NONE && g_hooks.is_edited) return kOk;
  g_hooks.wants_edit = g_hooks.is_edited = false;
  jvmti->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr);
  return Error{error != JVMTI_ERROR_NONE ? "cannot transform LockSupport: JVMTI error " + std::to_string(error)
                                         : "this JDK's LockSupport is not as expected"};
}

}  // namespace

void JNICALL on_class_file_load(jvmtiEnv* jvmti, JNIEnv* /*jni*/, jclass redefined, jobject loader, const char* name,
                                jobject /*domain*/, jint size, const unsigned char* bytes, jint* new_size,
                                unsigned char** new_bytes) {
  if (redefined == nullptr || loader != nullptr || name == nullptr || std::strcmp(name, kLockSupport) != 0) return;
  g_hooks.is_edited = false;
  contained([&] {
    const Result<std::string> edited =
        redirect_calls({reinterpret_cast<const char*>(bytes), static_cast<size_t>(size)},
                       {kLockSupport, "setBlocker", kTakesThreadAndBlocker}, kHelperClass);
    if (!g_hooks.wants_edit || !edited) return;
    if (jvmti->Allocate(static_cast<jlong>(edited->size()), new_bytes) != JVMTI_ERROR_NONE) return;
    std::copy(edited->begin(), edited->end(), *new_bytes);
    *new_size = static_cast<jint>(edited->size());
    g_hooks.is_edited = true;
  });
}

std::vector<std::string> hook_parks(JNIEnv* jni, const SourceContext& context) {
  const std::string missing = "waits for the locks of java.util.concurrent are not recorded: ";
  if (g_hooks.wants_edit) return {};
  if (const Status defined = define_helper(jni, context.structs); !defined) return {missing + defined.error().message};
  std::vector<std::string> lacks;
  // A virtual thread that parks does not come to Unsafe.park. All threads come to LockSupport.
  if (has_virtual_threads(context.structs)) {
    const Status edited = g_hooks.is_park_hooked ? Error{"an earlier attempt failed"} : edit_lock_support(jni);
    if (edited && context.vm_is_live && !hotspot::flag_is_on(context.sampler.vm, "AlwaysRecordEvolDependencies")) {
      lacks.emplace_back(
          "the first lock profile by attach may have made this JVM compile its code anew, so the program was slower "
          "for a while; profile again, or launch with lock");
    }
    if (edited) return lacks;
    lacks.push_back("virtual threads' " + missing + edited.error().message);
  }
  if (const Status hooked = hook_unsafe(jni); !hooked) lacks.push_back(missing + hooked.error().message);
  return lacks;
}

bool park_hooks_are_in_place() {
  if (g_hooks.wants_edit) return g_hooks.is_edited;
  return !g_hooks.is_park_hooked ||
         word_at(place_of_native_function(g_hooks.park)) == reinterpret_cast<Address>(on_park);
}

}  // namespace hotseam::agent
