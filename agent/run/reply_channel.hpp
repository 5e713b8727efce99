// The agent's side of base/agent_reply.hpp.
#pragma once

#include <jni.h>

#include "base/result.hpp"

namespace hotseam::agent {

// Carries out the command in the file and replies there. Fails only if the file cannot serve for that.
Status serve_request(JavaVM* vm, const std::string& path);

}  // namespace hotseam::agent
