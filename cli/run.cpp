#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <memory>

#include "base/argument_list.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "cli/convert/conversion.hpp"
#include "cli/convert/sources.hpp"
#include "cli/flags/agent_options.hpp"
#include "log/log.hpp"
#include "options/launch_folder.hpp"

namespace hotseam::cli {
namespace {

struct RunArguments {
  std::vector<Command::GivenOption> options;
  std::vector<std::string> command;
};

// "-agentpath:PATH=", for the options to follow.
Result<std::string> agent_flag() {
  const Result<std::string> agent = find_companion("libhotseam.so");
  if (!agent) return agent.error();
  if (agent->find('=') != std::string::npos) {
    return Error{"the JVM cannot load " + quote(*agent) + ", since the path has a '='; move hotseam"};
  }
  return "-agentpath:" + *agent + "=";
}

// A script or a build tool starts its JVM by itself.
void pass_through_environment(const std::string& flag, const std::string& option_text) {
  // JDK 8 silently ignores a variable of this size or more, so long options go into a variable of their own.
  constexpr size_t kTooLong = 1024;
  const char* present = std::getenv("JAVA_TOOL_OPTIONS");
  const std::string earlier = present != nullptr ? std::string(present) + " " : "";
  std::string value = earlier + tool_options_word(flag + option_text);
  if (value.size() >= kTooLong) {
    const std::string name = "HOTSEAM_OPTIONS_" + std::to_string(getpid());
    setenv(name.c_str(), option_text.c_str(), 1);
    value = earlier + tool_options_word(flag + "@" + name);
  }
  setenv("JAVA_TOOL_OPTIONS", value.c_str(), 1);
}

// The command takes this process's place, so its signals, streams and exit status need no passing on.
Result<int> run(RunArguments& arguments) {
  const Result<Options> options = options_from(arguments.options);
  if (!options) return options.error();
  if (options->xlog.wants_help) return write_all(STDOUT_FILENO, xlog::help()) ? 0 : 1;
  std::vector<std::string>& command = arguments.command;
  if (command.empty()) return Error{"nothing to run; write hotseam run [OPTIONS] -- java ..."};
  const Status usable = check_sources(*options, base_name(command[0]) == "java" ? command[0] : "");
  if (!usable) return usable.error();
  if (const Status there = check_debug_dirs(options->view); !there) return there.error();
  const Result<std::string> flag = agent_flag();
  if (!flag) return flag.error();
  const Result<std::string> given = agent_option_text(arguments.options);
  if (!given) return given.error();
  const std::string option_text = with_launch_folder(absolute_path(""), *given);
  if (base_name(command[0]) == "java") {
    command.insert(command.begin() + 1, *flag + option_text);
  } else {
    const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
    pass_through_environment(*flag, with_launch_time(now.count(), option_text));
  }

  const std::vector<char*> words = argument_list(command);
  execvp(words[0], words.data());
  const int status = errno == ENOENT ? 127 : 126;
  log::error(system_error("cannot run " + quote(command[0])).message + "; check the name and PATH");
  return status;
}

}  // namespace

Action define_run(Command command) {
  const auto arguments = std::make_shared<RunArguments>();
  command.add_table_options(OptionSpec::Use::sampling, arguments->options);
  command.add_table_options(OptionSpec::Use::output, arguments->options);
  command.add_table_options(OptionSpec::Use::logging, arguments->options);
  command.add_command_to_run(arguments->command,
                             "After -- come java and its arguments, or any command that starts a JVM.");
  return [arguments] { return run(*arguments); };
}

}  // namespace hotseam::cli
