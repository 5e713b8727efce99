#include "agent/events/lock/class_edits.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "agent/bytecode/class_file.hpp"
#include "agent/events/lock/blockers.hpp"
#include "agent/events/lock/helper_class.hpp"
#include "agent/support/run_catching.hpp"

namespace hotseam::agent {
namespace {

Result<std::string> redirect_set_blocker(std::string_view class_file) {
  return redirect_calls(class_file, {kLockSupport, "setBlocker", kTakesThreadAndBlocker}, kHelperClass);
}

Result<std::string> redirect_set_current_blocker(std::string_view class_file) {
  return redirect_calls(class_file, {kLockSupport, "setCurrentBlocker", kTakesBlocker}, kHelperClass);
}

}  // namespace

ClassEdits::ClassEdits()
    : edits_{{{kStampedLock, with_timed_acquires},
              {kLockSupport, redirect_set_blocker},
              {kConditionClasses[0], redirect_set_current_blocker},
              {kConditionClasses[1], redirect_set_current_blocker}}} {}

// The event stays on, so that the edits are made again when another agent transforms a class.
Status ClassEdits::make(jvmtiEnv* jvmti, JNIEnv* jni, std::span<Edit> edits) {
  if (edits.front().is_wanted) return kOk;
  for (Edit& edit : edits) edit.is_wanted = true;
  jvmtiError error = jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr);
  std::vector<jclass> loaded_before;
  for (const Edit& edit : edits) {
    jclass type = jni->FindClass(edit.name);
    jni->ExceptionClear();
    if (type != nullptr && !edit.is_made) loaded_before.push_back(type);
  }
  if (error == JVMTI_ERROR_NONE && !loaded_before.empty()) {
    error = jvmti->RetransformClasses(static_cast<jint>(loaded_before.size()), loaded_before.data());
    has_retransformed_ = true;
  }
  const auto lacking = std::ranges::find_if(edits, [](const Edit& edit) { return !edit.is_made; });
  if (error == JVMTI_ERROR_NONE && lacking == edits.end()) return kOk;
  for (Edit& edit : edits) edit.is_wanted = edit.is_made = false;
  jvmti->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr);
  return Error{error != JVMTI_ERROR_NONE ? "cannot transform the JDK's classes: JVMTI error " + std::to_string(error)
                                         : std::string("this JDK's ") + lacking->name + " is not as expected"};
}

bool ClassEdits::are_in_place() const {
  return std::ranges::all_of(edits_, [](const Edit& edit) { return edit.is_made || !edit.is_wanted; });
}

void ClassEdits::on_boot_class(jvmtiEnv* jvmti, const char* name, std::string_view class_file, jint* new_size,
                               unsigned char** new_bytes) {
  for (Edit& edit : edits_) {
    if (!edit.is_wanted || std::strcmp(name, edit.name) != 0) continue;
    edit.is_made = false;
    run_catching([&] {
      const Result<std::string> edited = edit.apply(class_file);
      if (!edited || jvmti->Allocate(static_cast<jlong>(edited->size()), new_bytes) != JVMTI_ERROR_NONE) return;
      std::copy(edited->begin(), edited->end(), *new_bytes);
      *new_size = static_cast<jint>(edited->size());
      edit.is_made = true;
    });
  }
}

}  // namespace hotseam::agent
