#include "cli/attach/listener.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>

#include "base/file_lock.hpp"
#include "base/text.hpp"
#include "cli/attach/readiness.hpp"

namespace hotseam::cli {
namespace {

constexpr std::chrono::seconds kLongestStart{10};
// Longer than the agent's own limits on closing and converting a recording.
constexpr timeval kLongestAnswer{150, 0};

template <class Condition>
bool await(Condition holds) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestStart;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    usleep(2000);
  }
  return true;
}

std::string socket_path(const Target& target) {
  return "/tmp/.java_pid" + std::to_string(target.inner_pid());
}

// No descriptor if nobody listens, which is so of a socket that an earlier JVM with this pid left behind.
Result<UniqueFd> try_connect(const Target& target) {
  const std::string place = quote(socket_path(target)) + " of " + target.process().label();
  const ActingAs user(target.credentials());
  const UniqueFd found = target.find(socket_path(target));
  if (!found) return UniqueFd();
  const struct stat status = stat_of(found);
  if (!S_ISSOCK(status.st_mode) || status.st_uid != target.credentials().user) {
    return Error{place + " is not a socket of the JVM's user, and is not trusted; remove it"};
  }
  UniqueFd connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    setsockopt(connection.get(), SOL_SOCKET, option, &kLongestAnswer, sizeof kLongestAnswer);
  }
  sockaddr_un address{.sun_family = AF_UNIX};
  path_through(found).copy(address.sun_path, sizeof address.sun_path - 1);
  if (connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    if (errno == ECONNREFUSED) return UniqueFd();
    return system_error("cannot connect to " + place);
  }
  ucred peer{};
  socklen_t size = sizeof peer;
  getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  // gVisor names the caller, whoever serves the socket. There its owner is all that can be checked.
  if ((peer.pid != target.process().pid() && peer.pid != getpid()) || !target.process().status()) {
    return Error{place + " is served by process " + std::to_string(peer.pid) +
                 ", and is not trusted; remove it, and let no two containers share a /tmp"};
  }
  return connection;
}

// The JVM looks in its working folder and then in /tmp. It takes the first file that it finds, and if that is another
// user's, it prints its threads instead. Gives nothing if there is a good file already.
Result<std::optional<PlacedFile>> place_trigger(const Target& target) {
  const std::string name = ".attach_pid" + std::to_string(target.inner_pid());
  const UniqueFd working(open(target.process().path_of("cwd").c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  const UniqueFd temporary = target.find("/tmp");
  for (const UniqueFd* folder : {&working, &temporary}) {
    const ActingAs user(target.credentials());
    struct stat status {};
    if (fstatat(folder->get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    if (S_ISREG(status.st_mode) && status.st_uid == target.credentials().user) return std::optional<PlacedFile>();
    return Error{quote(name) + " in the JVM's " + (folder == &working ? "working folder" : "/tmp") +
                 " is not a file of the JVM's user, and is not trusted; remove it"};
  }
  Result<PlacedFile> file = target.place("/tmp/" + name, "");
  if (!file) return file.error();
  return std::optional(std::move(*file));
}

Result<UniqueFd> start_listener(const Target& target) {
  // Of two commands at once only one may signal. Anybody can take this lock, so the wait has an end.
  const UniqueFd turn(open(target.process().path_of(".").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  await([&] { return try_to_lock(turn.get()); });
  Result<UniqueFd> connection = try_connect(target);
  if (!connection || *connection) return connection;

  if (const Status ready = check_ready_for_signal(target); !ready) return ready.error();
  const Result<std::optional<PlacedFile>> trigger = place_trigger(target);
  if (!trigger) return trigger.error();
  if (const Status sent = target.process().send(SIGQUIT); !sent) return sent.error();
  await([&] {
    connection = try_connect(target);
    return !connection || *connection || !target.process().status();
  });
  if (!connection || *connection) return connection;
  if (const Status running = check_is_running(target); !running) return running.error();
  return Error{"the JVM in " + target.process().label() + " did not open " + quote(socket_path(target)) + " within " +
               std::to_string(kLongestStart.count()) + " s. It may be frozen or in a long pause; try again. JDK 8 " +
               "opens it only once, and needs a restart if it was removed"};
}

}  // namespace

Result<UniqueFd> connect_to_listener(const Target& target) {
  if (const Status running = check_is_running(target); !running) return running.error();
  Result<UniqueFd> connection = try_connect(target);
  if (!connection || *connection) return connection;
  return start_listener(target);
}

Result<std::string> load_agent(const UniqueFd& connection, const std::string& library, const std::string& options) {
  constexpr size_t kLongestArgument = 1024;
  constexpr size_t kLongestResponse = 1 << 16;
  if (library.size() > kLongestArgument) return Error{"the path of the agent is too long for the JVM; move hotseam"};
  // The protocol's version, the command, and its three arguments; "true" says that the path is absolute.
  std::string request;
  for (const std::string& word : {std::string("1"), std::string("load"), library, std::string("true"), options}) {
    request += word + '\0';
  }
  if (send(connection.get(), request.data(), request.size(), MSG_NOSIGNAL) < 0) return std::string();

  std::string response;
  for (std::array<char, 1024> piece{}; response.size() < kLongestResponse;) {
    const ssize_t got = read(connection.get(), piece.data(), piece.size());
    if (got < 0 && errno == EINTR) continue;
    if (got < 0 && errno == EAGAIN) {
      return Error{"the JVM has not answered in " + std::to_string(kLongestAnswer.tv_sec) +
                   " s; it may be frozen, or busy with another tool's command"};
    }
    if (got <= 0) break;
    response.append(piece.data(), got);
  }
  return response;
}

}  // namespace hotseam::cli
