// JAVA_TOOL_OPTIONS gives the same options, and so the same names of files, to every JVM that a command starts.
#pragma once

#include <vector>

#include "base/file.hpp"
#include "options/options.hpp"

namespace hotseam::agent {

// Whether an entry of the environment, NAME=VALUE, passes options to JVMs.
bool is_jvm_options_variable(std::string_view entry);

// Keeps this JVM's files apart from those of its parent and its siblings. It lives until they are open, and no other
// JVM chooses names in their folders meanwhile. It does nothing unless the environment names the agent.
class NameClaim {
 public:
  // Puts the pid into the names, if any of them is spoken for.
  explicit NameClaim(Options& options);

  // Once the files are open: notes on them which command wrote them.
  void sign() const;

 private:
  void lock_folders();

  std::vector<std::string> paths_;
  std::vector<UniqueFd> folders_;
  std::string command_;
};

}  // namespace hotseam::agent
