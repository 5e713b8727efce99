#pragma once

#include <sys/types.h>

#include <functional>

#include "agent/files/child_command.hpp"
#include "base/held_file.hpp"
#include "base/spawn_request.hpp"

namespace hotseam::agent {

// Elasticsearch and OpenSearch forbid themselves to start programs, soon after their own start. So a process is started
// before that, which can run our commands.
class Spawner {
 public:
  // `start` runs `hotseam spawner` with this descriptor, and gives its pid or a negative number.
  explicit Spawner(const std::function<pid_t(int socket)>& start);
  Spawner(const Spawner&) = delete;
  Spawner& operator=(const Spawner&) = delete;
  ~Spawner();

  // As run_child, with no warning. `variables` are those that the spawner does not have.
  Ending run(const ChildCommand& command, std::vector<std::string> variables, uint64_t deadline_ns) const;

 private:
  HeldFile socket_;
  pid_t pid_ = -1;
};

}  // namespace hotseam::agent
