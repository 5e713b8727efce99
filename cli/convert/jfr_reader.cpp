#include "cli/convert/jfr_reader.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/argument_list.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "cli/flags/agent_options.hpp"
#include "profile/import/jfr_import.hpp"

namespace hotseam::cli {
namespace {

constexpr const char* kWhichJava = "; set JAVA_HOME to a JDK, 11 or later";

// Gives whether it succeeded. What it prints goes to `messages`.
Result<bool> run_java(std::vector<std::string> arguments, const UniqueFd& messages) {
  const char* home = std::getenv("JAVA_HOME");
  arguments.insert(arguments.begin(), home != nullptr && *home != 0 ? std::string(home) + "/bin/java" : "java");
  const std::vector<char*> words = argument_list(arguments);
  // It must not be profiled into the user's files, nor load the download's modules into another C library.
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view name = split(*variable, '=').front();
    if (std::ranges::count(kJvmOptionsVariables, name) == 0 && name != "GCONV_PATH") variables.push_back(*variable);
  }
  variables.push_back(nullptr);

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (const int fd : {STDOUT_FILENO, STDERR_FILENO}) posix_spawn_file_actions_adddup2(&streams, messages.get(), fd);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, words[0], &streams, nullptr, words.data(), variables.data());
  posix_spawn_file_actions_destroy(&streams);
  errno = failure;
  if (failure != 0) return system_error("cannot run " + quote(arguments[0]));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

}  // namespace

Result<recording::Recording> read_jfr(std::string bytes, const std::string& name) {
  // The spawner must not be a way to run Java.
  if (std::getenv("HOTSEAM_FROM_AGENT") != nullptr) return Error{"is a JFR file; unset HOTSEAM_FROM_AGENT to read it"};
  const Result<std::string> jar = find_companion("hotseam.jar");
  if (!jar) return Error{"is a JFR file, but " + jar.error().message};
  // The bytes may have come through a pipe or gzip, and the reader needs a file.
  const UniqueFd input(memfd_create("jfr", 0));
  const UniqueFd output(memfd_create("events", 0));
  const UniqueFd messages(memfd_create("messages", 0));
  if (!output || !messages || !write_all(input.get(), std::exchange(bytes, {})))
    return system_error("cannot be copied");

  std::vector<std::string> arguments{"-XX:+UseSerialGC",  "-XX:-UsePerfData",  "-cp", *jar, "hotseam.jfr.JfrExport",
                                     path_through(input), path_through(output)};
  for (std::string& type : input::wanted_jfr_types()) arguments.push_back(std::move(type));
  const Result<bool> has_run = run_java(std::move(arguments), messages);
  if (!has_run) return Error{"is a JFR file, which takes a JDK to read: " + has_run.error().message + kWhichJava};
  const Result<std::string> exported = read_file(path_through(output), SIZE_MAX);
  std::optional<input::JfrEvents> events = *has_run && exported ? input::parse_jfr_events(*exported) : std::nullopt;
  if (events) return input::import_jfr(std::move(*events), name);

  const Result<std::string> said = read_file(path_through(messages));
  const std::string_view text = said ? trim(*said) : "";
  const bool is_too_large = text.find("OutOfMemoryError") != std::string_view::npos;
  return Error{"is a JFR file, and java failed to read it (" + printable(text.substr(0, text.find('\n'))) + ")" +
               (is_too_large ? "; it is damaged, or needs splitting with jfr disassemble" : kWhichJava)};
}

}  // namespace hotseam::cli
