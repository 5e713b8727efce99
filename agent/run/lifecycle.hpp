// The agent's commands. There is one run at a time, and any number in turn.
#pragma once

#include <jni.h>

#include <string_view>

#include "base/agent_reply.hpp"
#include "base/result.hpp"

namespace hotseam::agent {

// Starts a run before the JVM does. After an error, there is no run.
Status launch(JavaVM* vm, std::string_view option_text);

// Carries out start, stop, dump or status, on a thread of a live JVM. Gives the answer for the user, which is empty if
// the command was to be quiet. A command that is refused has changed nothing.
Result<std::string> execute(JavaVM* vm, std::string_view option_text);

RunFacts current_run();
// If a run has stopped recording, waits a bounded time for its output.
void await_ending_run();

}  // namespace hotseam::agent
