// Has the JVM apply a TracePlan to the classes that are loaded and to those that load later, and take it back.
#pragma once

#include <jni.h>

#include <memory>

#include "agent/events/span/trace_plan.hpp"

namespace hotseam::agent {

// At launch this must come before the JVM starts, so that it notes what each compiled method depends on.
Status prepare_tracing(JavaVM* vm);

// On a thread of the JVM. True if a class that was loaded already has been retransformed.
Result<bool> start_tracing(JNIEnv* jni, const std::shared_ptr<TracePlan>& plan);

// On any thread. It restores the methods on a thread of its own, and waits a bounded time for that.
Status stop_tracing(JavaVM* vm, const std::shared_ptr<TracePlan>& plan, int sample_signal);

}  // namespace hotseam::agent
