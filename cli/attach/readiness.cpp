#include "cli/attach/readiness.hpp"

#include <algorithm>
#include <csignal>

#include "cli/attach/perf_data.hpp"
#include "hotspot/heap/remote_jvm.hpp"
#include "hotspot/threads/kernel_name.hpp"

namespace hotseam::cli {
namespace {

bool has_signal_thread(const Target& target) {
  const std::vector<std::string> names = target.process().thread_names();
  const auto has = [&](std::string_view thread) {
    return std::ranges::any_of(names,
                               [&](const std::string& name) { return hotspot::is_kernel_name_of(name, thread); });
  };
  // The second starts after the JVM has cleared away an old socket.
  return has("Signal Dispatcher") && has("Service Thread");
}

// Later JDKs catch the signal well before the thread that acts on it exists. JDK 8 does not, and may not name threads.
bool acts_on_signal(const Target& target) {
  const std::optional<ProcessStatus> status = target.process().status();
  if (!status) return false;
  if (!status->caught_signals) return has_signal_thread(target);
  const std::string& libjvm = target.libjvm().path;
  const bool is_jdk_8 =
      libjvm.ends_with("/lib/amd64/server/libjvm.so") || libjvm.ends_with("/lib/aarch64/server/libjvm.so");
  return (*status->caught_signals >> (SIGQUIT - 1) & 1) != 0 && (is_jdk_8 || has_signal_thread(target));
}

// From the JVM itself, since a flag can come from variables, files, the runtime image or a launcher's code.
Result<bool> takes_attach(const Target& target) {
  const std::string capabilities = read_perf_data(target)["sun.rt.jvmCapabilities"];
  if (!capabilities.empty()) return capabilities[0] == '1';
  const Result<hotspot::RemoteJvm> jvm = hotspot::RemoteJvm::open(target.process().pid());
  if (!jvm) return jvm.error();
  const std::optional<bool> is_disabled = jvm->flag("DisableAttachMechanism");
  if (!is_disabled) return Error{"its flags cannot be read"};
  return !*is_disabled;
}

}  // namespace

Status check_is_running(const Target& target) {
  const std::optional<ProcessStatus> status = target.process().status();
  const std::string label = target.process().label();
  if (!status) return Error{label + " has ended"};
  if (status->state != 'T' && status->state != 't') return kOk;
  return Error{label + " is stopped; let it go on with kill -CONT, or in its debugger"};
}

Status check_ready_for_signal(const Target& target) {
  const std::string jvm = "the JVM in " + target.process().label();
  const Result<bool> is_enabled = takes_attach(target);
  if (is_enabled && !*is_enabled) {
    return Error{jvm + " has attach disabled; launch it without -XX:+DisableAttachMechanism, which may also be in " +
                 "JAVA_TOOL_OPTIONS or a flag file, or launch it with the agent"};
  }
  const Result<hotspot::RemoteJvm> remote = hotspot::RemoteJvm::open(target.process().pid());
  const bool has_xrs = remote && remote->flag("ReduceSignalUsage").value_or(false);
  if (has_xrs) {
    return Error{jvm + " runs with -Xrs, so no signal can start its attach listener, and the socket that it makes " +
                 "at its start is not in its /tmp; if it has only just started try again, else restart it"};
  }
  if (!acts_on_signal(target)) {
    return Error{jvm + " is not ready for the signal that starts an attach: it is still starting, or it runs with " +
                 "-Xrs and has lost its socket in /tmp; try again once it has started"};
  }
  if (!is_enabled) {
    return Error{"cannot tell whether " + jvm + " takes an attach, as it publishes no perf data and its memory " +
                 "cannot be read (" + is_enabled.error().message + "); or launch it with -XX:+StartAttachListener"};
  }
  return check_is_running(target);
}

}  // namespace hotseam::cli
