#pragma once

#include "agent/events/lock/lock_capture.hpp"

namespace hotseam::agent {

// Starts watching the waits that began before the hooks were on, such as those of a deadlock. An error says which are
// missing.
Status find_waits_in_progress(LockCapture& capture, JNIEnv* jni);

}  // namespace hotseam::agent
