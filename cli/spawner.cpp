// Runs commands for an agent whose JVM has forbidden itself to, until that closes the socket.
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <memory>

#include "base/argument_list.hpp"
#include "base/earlier_warnings.hpp"
#include "base/module_identity.hpp"
#include "base/spawn_request.hpp"
#include "base/standard_streams.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/flags/commands.hpp"

namespace hotseam::cli {
namespace {

// The JVM's filter is there to keep it from running other programs, so nothing here may lead to one.
bool is_agents_command(const SpawnRequest& request) {
  const auto is_agents = [](std::string_view entry) {
    const std::string_view name = entry.substr(0, entry.find('='));
    return name == kRescuedFilesVariable || name == kEarlierWarningsVariable;
  };
  return !request.arguments.empty() && (request.arguments[0] == "convert" || request.arguments[0] == "spool") &&
         std::ranges::all_of(request.variables, is_agents);
}

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

[[noreturn]] void execute(const std::string& program, ReceivedRequest& received) {
  constexpr int kCannotRun = 127;
  SpawnRequest& request = received.request;
  // One file may be under the number that another is to get.
  int highest = STDERR_FILENO;
  for (const int number : request.descriptors) highest = std::clamp(number, highest, INT32_MAX - 1);
  std::vector<int> copies;
  copies.reserve(received.files.size());
  for (const UniqueFd& file : received.files) copies.push_back(fcntl(file.get(), F_DUPFD_CLOEXEC, highest + 1));
  for (size_t i = 0; i < copies.size(); ++i) dup2(copies[i], request.descriptors[i]);

  const sigset_t blocked = request.blocks_stop_signals ? set_of({SIGHUP, SIGINT, SIGTERM}) : set_of({});
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
  if (request.is_private) umask(077);
  for (std::string& entry : request.variables) putenv(entry.data());
  request.arguments.insert(request.arguments.begin(), program);
  execv(program.c_str(), argument_list(request.arguments).data());
  _exit(kCannotRun);
}

// Ends early if the JVM does, which the command learns from the death of its parent.
void supervise(const std::string& program, ReceivedRequest& received) {
  struct sigaction only_at_end {};
  only_at_end.sa_flags = SA_NOCLDSTOP;
  sigaction(SIGCHLD, &only_at_end, nullptr);
  const sigset_t child_signal = set_of({SIGCHLD});
  const UniqueFd ended(signalfd(-1, &child_signal, SFD_CLOEXEC));
  const pid_t child = ended ? fork() : -1;
  if (child == 0) execute(program, received);
  if (child < 0) return;
  received.files.clear();
  std::array<pollfd, 2> events{{{ended.get(), POLLIN}, {received.control.get(), POLLIN}}};
  poll(events.data(), events.size(), -1);
  if (events[0].revents == 0) {
    if (char order = 0; read(received.control.get(), &order, 1) <= 0) return;
    kill(child, SIGKILL);
  }
  int status = 0;
  waitpid(child, &status, 0);
  write_all(received.control.get(), {reinterpret_cast<const char*>(&status), sizeof status});
}

Result<int> serve(const std::string& program, const std::string& socket_text) {
  const Result<uint64_t> number = parse_number(socket_text, STDERR_FILENO + 1, INT32_MAX);
  if (!number || fcntl(static_cast<int>(*number), F_SETFD, FD_CLOEXEC) != 0)
    return Error{"this command is for the agent, which starts it by itself"};
  const UniqueFd socket(static_cast<int>(*number));
  // Before Linux 5.9 the application's sockets come along, and would stay open as long as this process.
  close_all_but(socket.get());
  // It must outlast the signals that stop a service, and hold none of the JVM's streams open.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  if (!detach_streams()) return 1;
  prctl(PR_SET_DUMPABLE, 0);
  // The JVM raises its limit too, so a descriptor may have a high number.
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);
  std::signal(SIGCHLD, SIG_IGN);

  while (std::optional<ReceivedRequest> received = receive_request(socket.get())) {
    if (!is_agents_command(received->request) || fork() != 0) continue;
    close(socket.get());
    supervise(program, *received);
    _exit(0);
  }
  return 0;
}

}  // namespace

Action define_spawner(Command command) {
  const auto words = std::make_shared<std::array<std::string, 2>>();
  command.add_operand("PROGRAM", (*words)[0], "for the agent: the path of hotseam");
  command.add_operand("N", (*words)[1], "for the agent: the descriptor of its socket");
  return [words] { return serve((*words)[0], (*words)[1]); };
}

}  // namespace hotseam::cli
