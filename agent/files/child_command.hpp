// Runs a command that was made ready beforehand. It is safe in a signal handler, and in a process that has crashed.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string_view>

namespace hotseam::agent {

// A service manager or Ctrl-C signals the JVM's children along with it. Work that the JVM would wait for must go on.
enum class StopSignals : uint8_t { heeded, blocked };

struct ChildCommand {
  const char* path = nullptr;
  char* const* arguments = nullptr;
  char* const* environment = nullptr;
  std::string_view advice;          // ends the warning when the command gives no result
  const char* recording = nullptr;  // the advice holds only while this file exists
  int output_descriptor = -1;       // passed on besides the standard streams
  bool is_private = false;          // only this user may read the files that it makes
  StopSignals stop_signals = StopSignals::heeded;
};

enum class Ending : uint8_t { succeeded, not_started, not_executed, failed, killed, stopped };

Ending ending_of(int wait_status);

// Gives a negative number if it fails.
pid_t start_child(const ChildCommand& command);
// Kills it at the deadline on CLOCK_MONOTONIC.
Ending await_child(pid_t child, uint64_t deadline_ns);
// For one that is about to end, which would stay as a zombie.
void reap_child(pid_t child);
// False after a warning.
bool report_ending(const ChildCommand& command, Ending ending);

inline bool run_child(const ChildCommand& command, uint64_t deadline_ns) {
  return report_ending(command, await_child(start_child(command), deadline_ns));
}

void sleep_ns(uint64_t nanoseconds);

}  // namespace hotseam::agent
