// How the agent asks `hotseam spawner` to run a command. The request goes over a socket, with the descriptors.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/file.hpp"

namespace hotseam {

struct SpawnRequest {
  static constexpr size_t kMostDescriptors = 3;

  std::vector<std::string> arguments;  // after the program's name
  std::vector<std::string> variables;  // NAME=VALUE, on top of the spawner's own
  std::vector<int> descriptors;        // which the command gets under the same numbers
  bool blocks_stop_signals = false;
  bool is_private = false;  // only this user may read the files that it makes

  bool operator==(const SpawnRequest&) const = default;
};

struct ReceivedRequest {
  SpawnRequest request;
  // A socket. The spawner writes the command's wait status to it as an int, and kills the command if it reads a byte.
  UniqueFd control;
  std::vector<UniqueFd> files;  // one for each of the request's descriptors
};

// Never blocks.
bool send_request(int socket, const SpawnRequest& request, int control);
// Waits for one. None at the socket's end, or for anything but a request.
std::optional<ReceivedRequest> receive_request(int socket);

}  // namespace hotseam
