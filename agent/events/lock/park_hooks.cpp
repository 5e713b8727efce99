#include "agent/events/lock/park_hooks.hpp"

#include "agent/events/lock/blockers.hpp"
#include "agent/events/lock/class_edits.hpp"
#include "agent/events/lock/helper_class.hpp"
#include "agent/events/lock/lock_capture.hpp"
#include "hotspot/layout/vm_flags.hpp"
#include "unwind/own_frame.hpp"

namespace hotseam::agent {
namespace {

using unwind::Address;

ParkHooks& parking() {
  return g_lock_capture->parking;
}

// True if the wait is timed, so that the caller must report its end.
bool begin_park(JNIEnv* jni, jthread thread, jobject blocker) {
  const Blocker kind = g_lock_capture->blockers.kind_of(jni, blocker);
  if (kind != Blocker::other) {
    g_lock_capture->begin_wait(jni, thread, kind == Blocker::lock ? WaitKind::park : WaitKind::signal);
  }
  return kind == Blocker::lock;
}

void JNICALL on_blocker_set(JNIEnv* jni, jclass /*helper*/, jthread thread, jobject blocker) {
  if (g_lock_capture->is_on) begin_park(jni, thread, blocker);
}

void JNICALL on_acquiring(JNIEnv* jni, jclass /*helper*/, jthread thread, jobject /*lock*/) {
  if (g_lock_capture->is_on) g_lock_capture->begin_wait(jni, thread, WaitKind::acquire);
}

template <WaitKind kKind, uint64_t kHelperFrames>
void JNICALL on_wait_ended(JNIEnv* jni, jclass /*helper*/, jthread thread, jobject lock) {
  if (!g_lock_capture->is_on) return;
  g_lock_capture->end_wait(jni, thread, kKind, lock, unwind::own_frame().caller(), kHelperFrames);
}

// A function of its own, because a local whose address is taken would prevent the caller's tail call.
[[gnu::noinline]] jthread current_thread(jvmtiEnv* jvmti) {
  jthread thread = nullptr;
  jvmti->GetCurrentThread(&thread);
  return thread;
}

// Other parks end in a tail call, so that no frame of ours stays on an idle thread's stack.
void JNICALL on_park(JNIEnv* jni, jobject unsafe, jboolean is_absolute, jlong time) {
  LockCapture& capture = *g_lock_capture;
  jthread thread = capture.is_on ? current_thread(capture.jvmti) : nullptr;
  jobject blocker = thread != nullptr ? jni->GetObjectField(thread, capture.fields.park_blocker) : nullptr;
  if (!begin_park(jni, thread, blocker)) return parking().original_park(jni, unsafe, is_absolute, time);
  parking().original_park(jni, unsafe, is_absolute, time);
  if (!capture.is_on) return;
  // Thread.stop may have left an exception, with which JNI must not be called.
  jthrowable pending = jni->ExceptionOccurred();
  if (pending != nullptr) jni->ExceptionClear();
  capture.end_wait(jni, thread, WaitKind::park, blocker, unwind::own_frame().caller());
  if (pending != nullptr) jni->Throw(pending);
}

// The JVM warns on the application's standard output unless the caller is one of the JDK's own classes.
void JNICALL register_park(JNIEnv* jni, jclass /*helper*/) {
  const JNINativeMethod park = native_method("park", "(ZJ)V", on_park);
  parking().is_park_hooked = jni->RegisterNatives(parking().unsafe, &park, 1) == JNI_OK;
}

Address word_at(Address address) {
  return unwind::read_word(g_lock_capture->sampler.memory(), address).value_or(0);
}

Address class_named(std::string_view name) {
  return parking().classes->find_class(g_lock_capture->sampler.memory(), name);
}

// A redefinition of the class gives it new methods, so this is looked up each time.
Address place_of_native_function(Address holder, std::string_view name) {
  const Address method = parking().classes->find_method(g_lock_capture->sampler.memory(), holder, name);
  return parking().classes->place_of_native_function(method);
}

bool bind(Address helper, const char* name, void* function) {
  return parking().classes->bind(g_lock_capture->sampler.memory(), helper, name, function, g_lock_capture->libjvm);
}

Status define_helper(JNIEnv* jni, const hotspot::VmStructs& structs) {
  if (parking().helper != nullptr) return kOk;
  const Result<hotspot::JdkClasses> classes = hotspot::JdkClasses::of(structs, g_lock_capture->sampler.vm);
  if (!classes) return classes.error();
  parking().classes = *classes;
  const std::string file = helper_class_file();
  jclass helper = kept_class(jni, jni->DefineClass(kHelperClass, nullptr, reinterpret_cast<const jbyte*>(file.data()),
                                                   static_cast<jsize>(file.size())));
  // Asking for a method links the class, which gives its native methods their first function.
  const bool is_linked = helper != nullptr && jni->GetStaticMethodID(helper, "relay", "()V") != nullptr;
  jni->ExceptionClear();
  const Address holder = is_linked ? class_named(kHelperClass) : 0;
  if (holder == 0 || !bind(holder, "begin", reinterpret_cast<void*>(on_blocker_set)) ||
      !bind(holder, "end", reinterpret_cast<void*>(on_wait_ended<WaitKind::park, 2>)) ||
      !bind(holder, "acquiring", reinterpret_cast<void*>(on_acquiring)) ||
      !bind(holder, "acquired", reinterpret_cast<void*>(on_wait_ended<WaitKind::acquire, 1>)) ||
      !bind(holder, "inside", reinterpret_cast<void*>(register_park))) {
    return Error{"this JVM refuses the agent's helper class"};
  }
  parking().helper = helper;
  return kOk;
}

// RegisterNatives, unlike a new pointer, also throws away the wrapper that may have been compiled for the old one.
Status hook_unsafe(JNIEnv* jni) {
  if (parking().is_park_hooked) return kOk;
  const Error failure{"cannot hook Unsafe.park"};
  for (const char* name : {"jdk/internal/misc/Unsafe", "sun/misc/Unsafe"}) {
    if (parking().unsafe != nullptr) break;
    parking().unsafe = kept_class(jni, jni->FindClass(name));
    parking().unsafe_class = class_named(name);
  }
  parking().original_park = reinterpret_cast<decltype(ParkHooks::original_park)>(
      word_at(place_of_native_function(parking().unsafe_class, "park")));
  if (parking().unsafe == nullptr || parking().original_park == nullptr) return failure;
  jni->CallStaticVoidMethod(parking().helper, jni->GetStaticMethodID(parking().helper, "relay", "()V"));
  jni->ExceptionClear();
  return parking().is_park_hooked ? Status(kOk) : failure;
}

// setCurrentBlocker came in JDK 14, with the locks that spin only briefly.
bool has_set_current_blocker(JNIEnv* jni) {
  jclass support = jni->FindClass(kLockSupport);
  const bool has_it =
      support != nullptr && jni->GetStaticMethodID(support, "setCurrentBlocker", kTakesBlocker) != nullptr;
  jni->ExceptionClear();
  return has_it;
}

}  // namespace

std::vector<std::string> hook_parks(JNIEnv* jni, const SourceContext& context) {
  const std::string missing = "waits for the locks of java.util.concurrent are not recorded: ";
  if (const Status defined = define_helper(jni, context.structs); !defined) return {missing + defined.error().message};
  jvmtiEnv* jvmti = g_lock_capture->jvmti;
  ClassEdits& edits = g_lock_capture->class_edits;
  std::vector<std::string> lacks;
  const bool had_retransformed = edits.has_retransformed();
  // First, since a class that is not loaded yet need not be retransformed.
  if (const Status edited = has_set_current_blocker(jni) ? kOk : edits.edit_stamped_lock(jvmti, jni); !edited) {
    lacks.push_back("the time that a StampedLock spins is missing: " + edited.error().message);
  }
  // The helper must not be the first to load a class, in the middle of a park.
  if (const Status loaded = g_lock_capture->blockers.load_classes(jni); !loaded)
    return {missing + loaded.error().message};

  // A virtual thread that parks does not come to Unsafe.park. All threads come to LockSupport.
  bool is_edited = false;
  if (context.sampler.vm.has_virtual_threads) {
    const Status edited =
        parking().is_park_hooked ? Error{"an earlier attempt failed"} : edits.edit_parking(jvmti, jni);
    is_edited = static_cast<bool>(edited);
    if (!edited) lacks.push_back("virtual threads' " + missing + edited.error().message);
  }
  if (const Status hooked = is_edited ? kOk : hook_unsafe(jni); !hooked)
    lacks.push_back(missing + hooked.error().message);
  if (context.vm_is_live && edits.has_retransformed() != had_retransformed &&
      !hotspot::flag_is_on(context.sampler.vm, "AlwaysRecordEvolDependencies")) {
    lacks.emplace_back(
        "the first lock profile by attach may have made this JVM compile its code anew, so the program was slower "
        "for a while; profile again, or launch with lock");
  }
  return lacks;
}

bool park_hooks_are_in_place() {
  return g_lock_capture->class_edits.are_in_place() &&
         (!parking().is_park_hooked ||
          word_at(place_of_native_function(parking().unsafe_class, "park")) == reinterpret_cast<Address>(on_park));
}

}  // namespace hotseam::agent
