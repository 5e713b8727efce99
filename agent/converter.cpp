#include "agent/converter.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "agent/thread_clock.hpp"
#include "base/file.hpp"
#include "base/log.hpp"
#include "base/option_values.hpp"
#include "base/text.hpp"

namespace hotseam::agent {
namespace {

constexpr uint64_t kLongestWaitNs = kLongestConversion.count() * kSecond;

std::string find_command_line() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&convert_recording), &library) != 0) {
    const std::string folder = folder_of(through_links(library.dli_fname));
    for (const std::string& path : {folder_of(folder) + "/bin/hotseam", folder + "/hotseam"}) {
      if (access(path.c_str(), X_OK) == 0) return path;
    }
  }
  return "hotseam";
}

Result<pid_t> spawn(std::vector<std::string>& words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawnattr_t attributes;
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  errno = posix_spawnp(&child, arguments[0], nullptr, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (errno != 0) return system_error("cannot run " + quote(words[0]));
  return child;
}

Status wait_for(pid_t child) {
  const uint64_t start = read_clock(CLOCK_MONOTONIC);
  for (uint64_t waited = 0; waited < kLongestWaitNs; waited = read_clock(CLOCK_MONOTONIC) - start) {
    int status = 0;
    const pid_t ended = waitpid(child, &status, WNOHANG);
    // Where SIGCHLD is ignored, the status is lost. The child reports its own failures.
    if ((ended == child && status == 0) || (ended < 0 && errno == ECHILD)) return kOk;
    if (ended == child) {
      return Error{WIFSIGNALED(status) ? "the converter died of signal " + std::to_string(WTERMSIG(status))
                                       : "the converter failed"};
    }
    usleep(std::clamp<uint64_t>(waited / kMicrosecond / 50, 500, 20000));
  }
  kill(child, SIGKILL);
  return Error{"the converter was stopped after " + format_duration(kLongestWaitNs)};
}

}  // namespace

void convert_recording(const std::string& recording, const std::string& output, const Options& options) {
  std::vector<std::string> words{find_command_line(), "convert", "--finish", recording, "-f", output};
  for (std::string& flag : view_flags(options)) words.push_back(std::move(flag));

  const Result<pid_t> child = spawn(words);
  const Status status = child ? wait_for(*child) : child.error();
  if (status) return;
  std::string command;
  for (const std::string& word : words) command += " " + shell_word(word);
  log::warning(status.error().message + ". The recording is kept; convert it with:" + command);
}

}  // namespace hotseam::agent
