// Hooks the parking of java.util.concurrent's locks and conditions.
#pragma once

#include "agent/events/event_source.hpp"

namespace hotseam::agent {

// The hooks are placed once and stay, idle between runs. Gives what the profile will lack.
std::vector<std::string> hook_parks(JNIEnv* jni, const SourceContext& context);

// False if another tool has undone them. It does not call the JVM.
bool park_hooks_are_in_place();

}  // namespace hotseam::agent
