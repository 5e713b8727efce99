#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <boost/test/unit_test.hpp>
#include <csignal>

#include "base/spawn_request.hpp"

namespace hotseam {
namespace {

std::array<UniqueFd, 2> socket_pair() {
  std::array<int, 2> ends{};
  BOOST_REQUIRE_EQUAL(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), 0);
  return {UniqueFd(ends[0]), UniqueFd(ends[1])};
}

struct RunningSpawner {
  RunningSpawner() {
    const std::string number = std::to_string(sockets[1].get());
    if ((pid = fork()) != 0) return;
    for (const int fd : {sockets[1].get(), applications[1].get()}) fcntl(fd, F_SETFD, 0);
    execl(HOTSEAM_PROGRAM, "hotseam", "spawner", HOTSEAM_PROGRAM, number.c_str(), nullptr);
    _exit(1);
  }
  RunningSpawner(const RunningSpawner&) = delete;
  RunningSpawner& operator=(const RunningSpawner&) = delete;
  ~RunningSpawner() {
    sockets = {};
    waitpid(pid, nullptr, 0);
  }

  // The command's wait status, or -1 if it was not run.
  int status_of(const SpawnRequest& request, bool kills = false) const {
    std::array<UniqueFd, 2> control = socket_pair();
    BOOST_REQUIRE(send_request(sockets[0].get(), request, control[1].get()));
    control[1] = {};
    if (kills) write_all(control[0].get(), "k");
    int status = -1;
    return read(control[0].get(), &status, sizeof status) > 0 ? status : -1;
  }

  std::array<UniqueFd, 2> sockets = socket_pair();
  std::array<UniqueFd, 2> applications = socket_pair();
  pid_t pid = 0;
};

BOOST_FIXTURE_TEST_SUITE(spawner, RunningSpawner)

BOOST_AUTO_TEST_CASE(it_runs_only_the_agents_commands_with_the_agents_variables) {
  BOOST_CHECK_EQUAL(status_of({{"convert", "--help"}, {"HOTSEAM_RESCUED_FILES="}}), 0);
  BOOST_CHECK_EQUAL(status_of({{"spool"}}), 1 << 8);
  BOOST_CHECK_EQUAL(status_of({{"run", "--", "true"}}), -1);
  BOOST_CHECK_EQUAL(status_of({{"convert", "--help"}, {"TZ=UTC"}}), -1);
  BOOST_CHECK_EQUAL(status_of({}), -1);
}

BOOST_AUTO_TEST_CASE(it_keeps_no_socket_of_the_application_open) {
  BOOST_REQUIRE_EQUAL(status_of({}), -1);
  applications[1] = {};
  char byte = 0;
  BOOST_CHECK_EQUAL(recv(applications[0].get(), &byte, 1, MSG_DONTWAIT), 0);
}

BOOST_AUTO_TEST_CASE(a_command_that_takes_too_long_is_killed) {
  std::array<int, 2> ends{};
  BOOST_REQUIRE_EQUAL(pipe2(ends.data(), O_CLOEXEC), 0);
  const UniqueFd silent(ends[0]);
  const UniqueFd held_open(ends[1]);
  BOOST_CHECK_EQUAL(status_of({{"convert", path_through(silent), "-f", "-"}, {}, {silent.get()}}, true), SIGKILL);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace hotseam
