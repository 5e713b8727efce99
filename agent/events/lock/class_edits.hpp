// The changes to the JDK's own classes that make them call the helper class. They stay after a run.
#pragma once

#include <jvmti.h>

#include <array>
#include <atomic>
#include <span>

#include "base/result.hpp"

namespace hotseam::agent {

class ClassEdits {
 public:
  ClassEdits();

  // From JDK 21 on: makes each park and each await report its blocker.
  Status edit_parking(jvmtiEnv* jvmti, JNIEnv* jni) { return make(jvmti, jni, std::span(edits_).subspan(1)); }
  // Before JDK 14, StampedLock spins for milliseconds before it parks, so its slow paths are timed as a whole.
  Status edit_stamped_lock(jvmtiEnv* jvmti, JNIEnv* jni) { return make(jvmti, jni, std::span(edits_).first(1)); }

  // Whether an edit had to retransform a class that was loaded already.
  bool has_retransformed() const { return has_retransformed_; }
  // False if another tool has changed a class so that its edit no longer fits. It does not call the JVM.
  bool are_in_place() const;

  // For JVMTI's ClassFileLoadHook. It sets the last two if the class is one to edit.
  void on_boot_class(jvmtiEnv* jvmti, const char* name, std::string_view class_file, jint* new_size,
                     unsigned char** new_bytes);

 private:
  struct Edit {
    const char* name;
    Result<std::string> (*apply)(std::string_view class_file);
    std::atomic<bool> is_wanted{false};
    std::atomic<bool> is_made{false};
  };

  Status make(jvmtiEnv* jvmti, JNIEnv* jni, std::span<Edit> edits);

  std::array<Edit, 4> edits_;
  std::atomic<bool> has_retransformed_{false};
};

}  // namespace hotseam::agent
