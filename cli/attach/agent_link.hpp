#pragma once

#include "base/agent_reply.hpp"
#include "cli/attach/target.hpp"

namespace hotseam::cli {

// Gives commands to the agent in one JVM, and loads it there if need be.
class AgentLink {
 public:
  explicit AgentLink(const Target& target);

  bool is_loaded() const { return !libraries_.empty(); }

  // Succeeds only on the agent's own word. If the agent refuses, the error is its text.
  Result<AgentReply> send(std::string_view command);

 private:
  const Target& target_;
  std::vector<std::string> libraries_;  // the copies in the JVM, by the paths that it knows
};

}  // namespace hotseam::cli
