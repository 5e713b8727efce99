#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <memory>

#include "base/file.hpp"
#include "base/launch_folder.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/agent_options.hpp"
#include "cli/conversion.hpp"
#include "cli/sources.hpp"

namespace hotseam::cli {
namespace {

struct RunArguments {
  std::vector<Command::GivenOption> options;
  std::vector<std::string> command;
};

Result<std::string> agent_flag(std::vector<Command::GivenOption> options) {
  const Result<std::string> agent = find_agent();
  if (!agent) return agent.error();
  if (agent->find('=') != std::string::npos) {
    return Error{"the JVM cannot load " + quote(*agent) + ", since the path has a '='; move hotseam"};
  }
  const Result<std::string> text = agent_option_text(std::move(options));
  if (!text) return text.error();
  return "-agentpath:" + *agent + "=" + with_launch_folder(absolute_path(""), *text);
}

// A script or a build tool starts its JVM by itself.
void pass_through_environment(const std::string& flag) {
  const char* present = std::getenv("JAVA_TOOL_OPTIONS");
  const std::string value = (present != nullptr ? std::string(present) + " " : "") + tool_options_word(flag);
  setenv("JAVA_TOOL_OPTIONS", value.c_str(), 1);
  // Tells the agent that files from before this command are not those of its siblings.
  setenv("HOTSEAM_RUN", "1", 1);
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
  const Result<std::string> flag = agent_flag(arguments.options);
  if (!flag) return flag.error();
  if (base_name(command[0]) == "java") {
    command.insert(command.begin() + 1, *flag);
  } else {
    pass_through_environment(*flag);
  }

  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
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
