#include "agent/events/lock/class_edits.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "agent/events/lock/blockers.hpp"
#include "agent/events/lock/class_file.hpp"
#include "agent/events/lock/helper_class.hpp"
#include "agent/support/contained.hpp"

namespace hotseam::agent {
namespace {

struct ClassEdit {
  const char* name;
  Result<std::string> (*apply)(std::string_view class_file);
  std::atomic<bool> is_wanted{false};
  std::atomic<bool> is_made{false};
};

Result<std::string> redirect_set_blocker(std::string_view class_file) {
  return redirect_calls(class_file, {kLockSupport, "setBlocker", kTakesThreadAndBlocker}, kHelperClass);
}

Result<std::string> redirect_set_current_blocker(std::string_view class_file) {
  return redirect_calls(class_file, {kLockSupport, "setCurrentBlocker", kTakesBlocker}, kHelperClass);
}

constinit std::array<ClassEdit, 4> g_edits{{{kStampedLock, with_timed_acquires},
                                            {kLockSupport, redirect_set_blocker},
                                            {kConditionClasses[0], redirect_set_current_blocker},
                                            {kConditionClasses[1], redirect_set_current_blocker}}};
std::atomic<bool> g_has_retransformed;

// The event stays on, so that the edits are made again when another agent transforms a class.
Status make_edits(jvmtiEnv* jvmti, JNIEnv* jni, std::span<ClassEdit> edits) {
  if (edits.front().is_wanted) return kOk;
  for (ClassEdit& edit : edits) edit.is_wanted = true;
  jvmtiError error = jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr);
  std::vector<jclass> loaded_before;
  for (const ClassEdit& edit : edits) {
    jclass type = jni->FindClass(edit.name);
    jni->ExceptionClear();
    if (type != nullptr && !edit.is_made) loaded_before.push_back(type);
  }
  if (error == JVMTI_ERROR_NONE && !loaded_before.empty()) {
    error = jvmti->RetransformClasses(static_cast<jint>(loaded_before.size()), loaded_before.data());
    g_has_retransformed = true;
  }
  const auto lacking = std::ranges::find_if(edits, [](const ClassEdit& edit) { return !edit.is_made; });
  if (error == JVMTI_ERROR_NONE && lacking == edits.end()) return kOk;
  for (ClassEdit& edit : edits) edit.is_wanted = edit.is_made = false;
  jvmti->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr);
  return Error{error != JVMTI_ERROR_NONE ? "cannot transform the JDK's classes: JVMTI error " + std::to_string(error)
                                         : std::string("this JDK's ") + lacking->name + " is not as expected"};
}

}  // namespace

Status edit_parking(jvmtiEnv* jvmti, JNIEnv* jni) {
  return make_edits(jvmti, jni, std::span(g_edits).subspan(1));
}

Status edit_stamped_lock(jvmtiEnv* jvmti, JNIEnv* jni) {
  return make_edits(jvmti, jni, std::span(g_edits).first(1));
}

bool has_retransformed() {
  return g_has_retransformed;
}

bool edits_are_in_place() {
  return std::ranges::all_of(g_edits, [](const ClassEdit& edit) { return edit.is_made || !edit.is_wanted; });
}

void JNICALL on_class_file_load(jvmtiEnv* jvmti, JNIEnv* /*jni*/, jclass /*redefined*/, jobject loader,
                                const char* name, jobject /*domain*/, jint size, const unsigned char* bytes,
                                jint* new_size, unsigned char** new_bytes) {
  if (loader != nullptr || name == nullptr) return;
  for (ClassEdit& edit : g_edits) {
    if (!edit.is_wanted || std::strcmp(name, edit.name) != 0) continue;
    edit.is_made = false;
    contained([&] {
      const Result<std::string> edited = edit.apply({reinterpret_cast<const char*>(bytes), static_cast<size_t>(size)});
      if (!edited || jvmti->Allocate(static_cast<jlong>(edited->size()), new_bytes) != JVMTI_ERROR_NONE) return;
      std::copy(edited->begin(), edited->end(), *new_bytes);
      *new_size = static_cast<jint>(edited->size());
      edit.is_made = true;
    });
  }
}

}  // namespace hotseam::agent
