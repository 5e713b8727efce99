// HotSpot's attach protocol: a socket in the JVM's /tmp, which it opens when it gets SIGQUIT and finds a file that asks
// for it. Each connection carries one command.
#pragma once

#include "cli/attach/target.hpp"

namespace hotseam::cli {

// Starts the listener if need be, and if the JVM is ready for that. The JVM itself is at the other end.
Result<UniqueFd> connect_to_listener(const Target& target);

// Has the JVM load a library and call its Agent_OnAttach. Gives what the JVM said, in which every JDK has its own way
// to tell a failure, or none.
Result<std::string> load_agent(const UniqueFd& connection, const std::string& library, const std::string& options);

}  // namespace hotseam::cli
