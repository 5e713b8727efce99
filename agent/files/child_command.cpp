#include "agent/files/child_command.hpp"

#include <fcntl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "agent/signal/thread_clock.hpp"
#include "base/standard_streams.hpp"

namespace hotseam::agent {
namespace {

using unwind::system_call;

constexpr int kCannotRun = 127;

// As is_original_stream, with no call into the C library.
[[gnu::noinline]] bool is_still_stream(int fd) {
  struct stat status {};
  if (!g_standard_streams) return true;
  return system_call(SYS_fstat, fd, &status) == 0 && FileId{status.st_dev, status.st_ino} == (*g_standard_streams)[fd];
}

// Otherwise a socket that the application closes would stay open until the command has ended. close_range needs Linux
// 5.9.
void close_all_but_streams_and(int kept) {
  constexpr long kCloseRange = 436;
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (!is_still_stream(fd)) system_call(SYS_close, fd);
  }
  if (kept > STDERR_FILENO) {
    system_call(kCloseRange, STDERR_FILENO + 1, kept - 1, 0);
    system_call(SYS_fcntl, kept, F_SETFD, 0);
  }
  system_call(kCloseRange, std::max(kept, STDERR_FILENO) + 1, ~0U, 0);
}

// Until exec the child shares our memory, so none of the JVM's handlers may run in it.
[[noreturn, gnu::noinline]] void exec_in_child(const ChildCommand& command) {
  const std::array<uint64_t, 4> default_action{};
  for (int signal = 1; signal <= 64; ++signal) system_call(SYS_rt_sigaction, signal, default_action.data(), 0, 8);
  constexpr uint64_t kStopSignals = 1U << (SIGHUP - 1) | 1U << (SIGINT - 1) | 1U << (SIGTERM - 1);
  const uint64_t blocked = command.stop_signals == StopSignals::blocked ? kStopSignals : 0;
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, 0, 8);
  close_all_but_streams_and(command.output_descriptor);
  if (command.is_private) system_call(SYS_umask, 077);
  system_call(SYS_execve, command.path, command.arguments, command.environment);
  for (;;) system_call(SYS_exit_group, kCannotRun);
}

iovec piece(std::string_view text) {
  return {const_cast<char*>(text.data()), text.size()};
}

std::string_view describe(Ending ending) {
  if (ending == Ending::not_started) return "cannot start a process, which ulimit -u or a seccomp filter may forbid";
  if (ending == Ending::not_executed) return "cannot run the hotseam command";
  if (ending == Ending::killed) return "the converter was killed";
  return ending == Ending::stopped ? "the converter took too long and was stopped" : "the converter failed";
}

}  // namespace

Ending ending_of(int wait_status) {
  if (wait_status == 0) return Ending::succeeded;
  if (WIFSIGNALED(wait_status)) return Ending::killed;
  return WEXITSTATUS(wait_status) == kCannotRun ? Ending::not_executed : Ending::failed;
}

// fork would copy the page tables of the Java heap and run the application's atfork handlers; posix_spawn allocates.
[[gnu::noinline]] pid_t start_child(const ChildCommand& command) {
  const uint64_t all = ~uint64_t{0};
  uint64_t previous = 0;
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &all, &previous, 8);
  const pid_t child = vfork();
  if (child == 0) exec_in_child(command);  // NOLINT(clang-analyzer-unix.Vfork): it makes system calls only
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &previous, 0, 8);
  return child;
}

Ending await_child(pid_t child, uint64_t deadline_ns) {
  if (child <= 0) return Ending::not_started;
  const uint64_t start_ns = read_clock(CLOCK_MONOTONIC);
  for (uint64_t now = start_ns; now < deadline_ns; now = read_clock(CLOCK_MONOTONIC)) {
    int status = 0;
    const long ended = system_call(SYS_wait4, child, &status, WNOHANG, 0);
    if (ended == child) return ending_of(status);
    // Where SIGCHLD is ignored, the status is lost. The child reports its own failures.
    if (ended == -ECHILD) return Ending::succeeded;
    sleep_ns(std::clamp<uint64_t>((now - start_ns) / 50, 500'000, 20'000'000));
  }
  system_call(SYS_kill, child, SIGKILL);
  reap_child(child);
  return Ending::stopped;
}

void reap_child(pid_t child) {
  for (int i = 0; i < 100 && system_call(SYS_wait4, child, 0, WNOHANG, 0) == 0; ++i) sleep_ns(1'000'000);
}

bool report_ending(const ChildCommand& command, Ending ending) {
  if (ending == Ending::succeeded) return true;
  constexpr std::string_view kDeleted = ". The recording has been deleted\n";
  const bool is_deleted =
      command.recording != nullptr && system_call(SYS_faccessat, AT_FDCWD, command.recording, F_OK) == -ENOENT;
  const std::array warning{piece("hotseam: warning: "), piece(describe(ending)),
                           piece(is_deleted ? kDeleted : command.advice)};
  if (is_still_stream(STDERR_FILENO)) system_call(SYS_writev, STDERR_FILENO, warning.data(), warning.size());
  return false;
}

void sleep_ns(uint64_t nanoseconds) {
  const timespec time = timespec_of(nanoseconds);
  system_call(SYS_nanosleep, &time, 0);
}

}  // namespace hotseam::agent
