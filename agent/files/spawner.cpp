#include "agent/files/spawner.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "agent/signal/thread_clock.hpp"
#include "base/standard_streams.hpp"

namespace hotseam::agent {
namespace {

// Neither has a descriptor if it fails.
std::array<HeldFile, 2> connected_sockets() {
  const ClosedStreamGuard guard;
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
  return {HeldFile(UniqueFd(ends[0])), HeldFile(UniqueFd(ends[1]))};
}

}  // namespace

Spawner::Spawner(const std::function<pid_t(int socket)>& start) {
  auto [ours, theirs] = connected_sockets();
  if (theirs.fd() >= 0) pid_ = start(theirs.fd());
  if (pid_ > 0) socket_ = std::move(ours);
}

Spawner::~Spawner() {
  socket_ = {};
  if (pid_ > 0) reap_child(pid_);
}

Ending Spawner::run(const ChildCommand& command, std::vector<std::string> variables, uint64_t deadline_ns) const {
  SpawnRequest request{.variables = std::move(variables),
                       .blocks_stop_signals = command.stop_signals == StopSignals::blocked,
                       .is_private = command.is_private};
  for (char* const* word = command.arguments + 1; *word != nullptr; ++word) request.arguments.emplace_back(*word);
  for (const int fd : {STDOUT_FILENO, STDERR_FILENO}) {
    if (id_of(fd) && is_original_stream(fd)) request.descriptors.push_back(fd);
  }
  if (command.output_descriptor > STDERR_FILENO) request.descriptors.push_back(command.output_descriptor);
  auto [control, theirs] = connected_sockets();
  if (!send_request(socket_.fd(), request, theirs.fd())) return Ending::not_started;
  theirs = {};

  while (read_clock(CLOCK_MONOTONIC) < deadline_ns) {
    pollfd answer{control.fd(), POLLIN};
    if (poll(&answer, 1, 100) <= 0) continue;
    int status = 0;
    const bool has_status = recv(control.fd(), &status, sizeof status, MSG_DONTWAIT) == sizeof status;
    return has_status ? ending_of(status) : Ending::not_started;
  }
  send(control.fd(), "k", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
  return Ending::stopped;
}

}  // namespace hotseam::agent
