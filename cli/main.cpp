#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <csignal>

#include "base/standard_streams.hpp"
#include "base/text.hpp"
#include "cli/flags/commands.hpp"
#include "cli/manual.hpp"
#include "log/log.hpp"
#include "log/xlog.hpp"

namespace hotseam::cli {
namespace {

struct CommandSpec {
  const char* name;
  const char* summary;
  Action (*define)(Command);
};

struct DefinedCommand {
  CLI::App* parser = nullptr;
  Action action;
  std::vector<std::string>* command_to_run = nullptr;
};

constexpr auto kCommands = std::to_array<CommandSpec>({
    {"run", "Profile a Java program: hotseam run [OPTIONS] -- java ...", define_run},
    {"attach", "Profile a running JVM: hotseam attach [-d SECONDS] [OPTIONS] PID|MAIN-CLASS", define_attach},
    {"start", "Start profiling a running JVM, and return", define_start},
    {"stop", "Stop profiling a JVM and write the profile", define_stop},
    {"dump", "Write a JVM's profile so far, and go on", define_dump},
    {"status", "Tell whether a JVM is being profiled", define_status},
    {"convert", "Merge and filter recordings, JFR or collapsed stacks, and write any format", define_convert},
    {"report", "Explain a recording: slow spans, GC phases, the JIT's choices and deoptimizations", define_report},
    {"annotate", "Show a method's machine code with its samples: hotseam annotate RECORDING METHOD", define_annotate},
    {"diff", "Compare two profiles or groups of runs, and tell a real change from noise: hotseam diff A B",
     define_diff},
    {"push", "Send profiles to an OTLP/HTTP receiver: hotseam push URL RECORDING...", define_push},
    {"spool", "Send the periods that push= has left on disk: hotseam spool --send URL FOLDER", define_spool},
    {"spawner", "Start the agent's commands in a JVM that forbids itself to; only the agent runs it", define_spawner},
    {"crash", "Add source lines and inlined frames to an hs_err log", define_crash},
    {"postmortem", "Write the report and the profile of a crashed JVM, as the agent does", define_postmortem},
    {"symbolize", "Turn addresses into functions and source lines, as addr2line does", define_symbolize},
    {"index", "Index the symbols of libraries or a JDK ahead of time, for instant look-ups", define_index},
    {"layout", "Show the fields, padding and oop maps of a class in a running JVM", define_layout},
    {"manual", "Print the man page, or the completion for bash", define_manual},
});

struct LogArguments {
  std::vector<Command::GivenOption> options;
  bool as_converter = false;
};

void add_log_flags(CLI::App& parser, LogArguments& arguments) {
  std::vector<std::string>* no_command = nullptr;
  Command(parser, no_command).add_table_options(OptionSpec::Use::logging, arguments.options);
  // Only the agent gives this one, so the help leaves it out.
  parser.add_flag("--xlog-as-converter", arguments.as_converter)->group("");
}

Result<int> run_with_log(const Action& action, const LogArguments& arguments) {
  const Result<Options> options = options_from(arguments.options);
  if (!options) return options.error();
  if (options->xlog.wants_help) {
    std::cout << xlog::help();
    return 0;
  }
  // The agent's log may have reached the limit on a file's size.
  if (arguments.as_converter) std::signal(SIGXFSZ, SIG_IGN);
  const Status started =
      xlog::start(options->xlog, arguments.as_converter ? xlog::Role::converter : xlog::Role::command);
  if (!started) return started.error();
  Result<int> status = action();
  if (const uint64_t dropped = xlog::dropped_lines(); dropped != 0) {
    log::warning(std::to_string(dropped) + " log lines could not be written; give --xlog another output");
  }
  return status;
}

Error unexpected(const CLI::App& app, const std::string& word) {
  const bool is_flag = word.starts_with('-');
  if (!is_flag && app.get_parent() != nullptr) {
    return Error{"unexpected argument " + quote(word) + "; see hotseam " + app.get_name() + " --help"};
  }
  const std::string name = word.substr(0, word.find('='));
  if (app.get_parent() == nullptr) {
    std::vector<std::string_view> known{"--help", "--version"};
    for (const CommandSpec& command : kCommands) known.emplace_back(command.name);
    // asprof needs no command for this, or calls it collect.
    const bool is_asprof_line = is_flag || word == "collect";
    return Error{
        (is_flag ? "unknown option " : "unknown command ") + quote(word) +
        suggestion(name, known,
                   is_asprof_line ? "a command comes first, as in hotseam attach -d 30 PID" : "see hotseam --help")};
  }
  // The dashes would make any two short names look alike.
  std::vector<std::string_view> known;
  for (const CLI::Option* option : app.get_options()) {
    if (!option->get_group().empty() && !option->get_lnames().empty()) known.push_back(option->get_lnames().front());
  }
  const auto meant =
      near_match(std::string_view(name).substr(std::min(name.find_first_not_of('-'), name.size())), known);
  return Error{"unknown option " + quote(word) +
               (meant ? "; did you mean " + quote("--" + std::string(*meant)) + "?"
                      : "; see hotseam " + app.get_name() + " --help")};
}

Result<int> run_command_line(int count, char** words) {
  CLI::App app("hotseam: a profiler for HotSpot, across Java and native code", "hotseam");
  app.set_version_flag("-v,--version", "hotseam " HOTSEAM_VERSION);
  app.allow_extras();
  app.require_subcommand(0, 1);
  std::array<DefinedCommand, kCommands.size()> commands;
  LogArguments log_arguments;
  // Declaring every command's flags would take longer than a look-up in the index does.
  const auto is_named = [&](const CommandSpec& spec) { return count > 1 && words[1] == std::string_view(spec.name); };
  const bool names_command = std::ranges::any_of(kCommands, is_named);
  for (size_t i = 0; i < commands.size(); ++i) {
    if (names_command && !is_named(kCommands[i])) continue;
    commands[i].parser = app.add_subcommand(kCommands[i].name, kCommands[i].summary);
    commands[i].action = kCommands[i].define(Command(*commands[i].parser, commands[i].command_to_run));
    // A command that hands its --xlog to the agent must not open the files first.
    if (commands[i].parser->get_option_no_throw("--xlog") == nullptr) add_log_flags(*commands[i].parser, log_arguments);
  }

  // What follows "run ... --" is not for the parser, which would still look for our commands in it.
  char** end = words + count;
  char** ours_end =
      count > 1 && words[1] == std::string_view("run") ? std::find(words, end, std::string_view("--")) : end;
  try {
    app.parse(static_cast<int>(ours_end - words), words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::RequiredError&) {  // NOLINT(bugprone-empty-catch): the command says better what is missing
  } catch (const CLI::ParseError& error) {
    return Error{std::string(error.what()) + "; see --help"};
  }
  if (app.remaining_size() != 0) return unexpected(app, app.remaining().front());
  for (const auto& [parser, action, command_to_run] : commands) {
    if (parser == nullptr || !parser->parsed()) continue;
    std::vector<std::string> rest = parser->remaining();
    if (command_to_run == nullptr) std::erase(rest, "--");
    if (!rest.empty() && (command_to_run == nullptr || rest[0].starts_with('-'))) return unexpected(*parser, rest[0]);
    if (ours_end != end) rest.insert(rest.end(), rest.empty() ? ours_end + 1 : ours_end, end);
    if (command_to_run != nullptr) *command_to_run = rest;
    return run_with_log(action, log_arguments);
  }
  std::cerr << app.help();
  return 1;
}

std::string out_of_memory() {
  rlimit cap{};
  const bool is_capped = getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY;
  return "out of memory" +
         (is_capped ? " under the limit of " + std::to_string(cap.rlim_cur >> 20) + " MiB (ulimit -v)" : "") +
         "; run this where there is more, or give it fewer or smaller inputs";
}

}  // namespace

std::vector<CommandHelp> describe_commands() {
  std::vector<CommandHelp> all;
  for (const CommandSpec& spec : kCommands) {
    CLI::App parser;
    parser.set_help_flag();
    std::vector<std::string>* command_to_run = nullptr;
    LogArguments log_arguments;
    const Action action = spec.define(Command(parser, command_to_run));
    if (parser.get_option_no_throw("--xlog") == nullptr) add_log_flags(parser, log_arguments);

    CommandHelp& help = all.emplace_back(CommandHelp{spec.name, spec.summary});
    for (const CLI::Option* option : parser.get_options()) {
      if (option->get_group().empty()) continue;
      CommandHelp::Argument argument{.text = option->get_description()};
      for (const std::string& letter : option->get_snames()) argument.names.push_back("-" + letter);
      for (const std::string& name : option->get_lnames()) argument.names.push_back("--" + name);
      if (argument.names.empty()) argument.names.push_back(option->get_name());
      argument.value = option->get_expected_min() == 0 ? option->get_option_text() : option->get_type_name();
      help.arguments.push_back(std::move(argument));
    }
  }
  return all;
}

}  // namespace hotseam::cli

int main(int count, char** words) {
  const hotseam::ClosedStreamGuard guard;
  try {
    const hotseam::Result<int> status = hotseam::cli::run_command_line(count, words);
    if (status) return *status;
    hotseam::log::error(status.error().message);
  } catch (const std::bad_alloc&) {
    hotseam::log::error(hotseam::cli::out_of_memory());
  } catch (const std::exception& error) {
    hotseam::log::error(error.what());
  }
  return 1;
}
