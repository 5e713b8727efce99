// JAVA_TOOL_OPTIONS gives the same file names to every JVM that a command starts. So a JVM that gets the agent from
// that variable never replaces a file: if a name is taken, it puts its pid into the name.
#pragma once

#include <vector>

#include "base/file.hpp"
#include "options/options.hpp"

namespace hotseam::agent {

// Applies that rule to file= and xlog=, if one of the variables names the agent. A file last written before
// `started_unix_ns`, when `hotseam run` began, may be replaced. Gives locks on the folders: hold them until the files
// are open, so that no other JVM chooses the same names.
[[nodiscard]] std::vector<UniqueFd> choose_free_names(Options& options, uint64_t started_unix_ns);

}  // namespace hotseam::agent
