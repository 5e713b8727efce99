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
#include "options/ported.hpp"

namespace hotseam::cli {
namespace {

constexpr std::string_view kFormatList = "flamegraph, collapsed, summary, flat, svg, pprof, jfr, speedscope";

// Empty if the value begins with a format. async-profiler's other formats get their own advice later.
std::string check_format_name(const std::string& value) {
  const std::string name = value.substr(0, value.find_first_of(",="));
  std::vector<std::string_view> formats = split(kFormatList, ',');
  std::transform(formats.begin(), formats.end(), formats.begin(), trim);
  const bool is_lacking = name == "traces" || name == "tree" || name == "otlp";
  if (is_lacking || std::find(formats.begin(), formats.end(), name) != formats.end()) return "";
  return quote(name) + " is no format" +
         suggestion(name, formats, "the formats are " + std::string(kFormatList) + ", and -f names the file");
}

}  // namespace

void Command::add_switch(const std::string& names, bool& value, const std::string& help) {
  app_.add_flag(names, value, help);
}

void Command::add_value(const std::string& names, std::string& value, const std::string& value_name,
                        const std::string& help) {
  app_.add_option(names, value, help)->type_name(value_name)->take_last();
}

void Command::add_values(const std::string& names, std::vector<std::string>& values, const std::string& value_name,
                         const std::string& help) {
  app_.add_option(names, values, help)->type_name(value_name)->allow_extra_args(false);
}

void Command::add_operands(const std::string& name, std::vector<std::string>& values, const std::string& help) {
  app_.add_option(name, values, help)->type_name("");
}

void Command::add_operand(const std::string& name, std::string& value, const std::string& help) {
  app_.add_option(name, value, help)->type_name("");
}

void Command::add_command_to_run(std::vector<std::string>& words, const std::string& help) {
  app_.prefix_command();
  app_.footer(help);
  command_to_run_ = &words;
}

void Command::add_table_options(OptionSpec::Use use, std::vector<GivenOption>& given) {
  for (const OptionSpec& spec : option_table()) {
    if (spec.use == use) add_table_option(spec, given);
  }
  if (use == OptionSpec::Use::output) add_asprof_flags(given);
  if (use == OptionSpec::Use::sampling) {
    app_.add_flag_callback("--all-user", [&] { given.push_back({"alluser"}); })->group("");
  }
}

void Command::add_table_options(std::initializer_list<std::string_view> names, std::vector<GivenOption>& given) {
  for (const OptionSpec& spec : option_table()) {
    if (std::find(names.begin(), names.end(), spec.name) != names.end()) add_table_option(spec, given);
  }
}

CLI::Option* Command::add_table_option(const OptionSpec& spec, std::vector<GivenOption>& given) {
  const std::string names =
      (spec.letter != 0 ? std::string{'-', spec.letter, ','} : "") + "--" + std::string(spec.name);
  if (spec.value.empty()) {
    return app_
        .add_flag_callback(
            names, [&] { given.push_back({std::string(spec.name)}); }, std::string(spec.help))
        ->trigger_on_parse();
  }
  if (!spec.needs_value()) {
    // To the parser it is a flag, which is "true" unless it has a value. See join_optional_values.
    const auto take = [&](const std::string& value) {
      given.push_back({std::string(spec.name), value == "true" ? std::nullopt : std::optional(value)});
    };
    return app_.add_option_function<std::string>(names, take, std::string(spec.help))
        ->expected(0)
        ->option_text(std::string(spec.value))
        ->trigger_on_parse();
  }
  const auto take = [&](const std::string& value) {
    // As in the agent's options, more events may follow the first.
    const std::vector<std::string_view> items =
        spec.name == "event" ? split(value, ',') : std::vector<std::string_view>{value};
    given.push_back({std::string(spec.name), std::string(items.front())});
    std::transform(items.begin() + 1, items.end(), std::back_inserter(given), GivenOption::parse);
  };
  return app_.add_option_function<std::string>(names, take, std::string(spec.help))
      ->type_name(std::string(spec.value))
      ->trigger_on_parse();
}

// The help shows only -o, since the others do nothing or have another name.
void Command::add_asprof_flags(std::vector<GivenOption>& given) {
  const auto take_format = [&](const std::string& value) {
    for (const std::string_view item : split(value, ',')) {
      GivenOption option = GivenOption::parse(item);
      given.push_back(option.name == "flat" ? GivenOption{"summary"} : std::move(option));
    }
  };
  app_.add_option_function<std::string>("-o", take_format, "the format: " + std::string(kFormatList))
      ->type_name("FORMAT")
      ->check(check_format_name)
      ->trigger_on_parse();
  for (const OptionSpec& spec : ported_options()) add_table_option(spec, given)->group("");
}

Result<Options> options_from(const std::vector<Command::GivenOption>& given, Purpose purpose) {
  Options options;
  if (const Status applied = apply_options(options, given, purpose); !applied) return applied.error();
  log::set_quiet(options.quiet);
  // The agent tells them when it starts a run.
  if (purpose == Purpose::show) std::for_each(options.notes.begin(), options.notes.end(), log::note);
  return options;
}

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
    {"convert", "Merge and filter recordings or collapsed stacks, and write any format", define_convert},
    {"report", "Split a recording's CPU time by GC phase, and rank and explain its deoptimizations", define_report},
    {"diff", "Compare two profiles, and tell a real change from noise: hotseam diff A B", define_diff},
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

const OptionSpec* table_flag(std::string_view word) {
  for (const std::span<const OptionSpec> table : {option_table(), ported_options()}) {
    for (const OptionSpec& spec : table) {
      if (word == "--" + std::string(spec.name) || word == std::string{'-', spec.letter}) return &spec;
    }
  }
  return nullptr;
}

// Makes --alloc=1m of --alloc 1m. Left to itself, the parser would take a pid or a command for the optional value.
std::vector<std::string> join_optional_values(std::vector<std::string> words) {
  const bool has_command = words.size() > 1 && words[1] == "run";
  for (size_t at = 2; at + 1 < words.size() && words[at] != "--"; ++at) {
    if (has_command && !words[at].starts_with('-')) break;
    const OptionSpec* spec = table_flag(words[at]);
    if (words[at] == "-o") ++at;
    if (spec == nullptr || spec->value.empty()) continue;
    const size_t digits = words[at + 1].find_first_not_of("0123456789");
    const bool is_pid = !has_command && digits == std::string::npos && at + 2 == words.size();
    if (spec->needs_value()) {
      ++at;
    } else if (digits != 0 && !is_pid) {
      words[at] += "=" + words[at + 1];
      words.erase(words.begin() + static_cast<ptrdiff_t>(at) + 1);
    }
  }
  return words;
}

Result<int> run_command_line(int count, char** words) {
  CLI::App app("hotseam: a profiler for HotSpot, across Java and native code", "hotseam");
  app.set_version_flag("-v,--version", "hotseam " HOTSEAM_VERSION);
  app.allow_extras();
  app.require_subcommand(0, 1);
  std::array<DefinedCommand, kCommands.size()> commands;
  LogArguments log_arguments;
  for (size_t i = 0; i < commands.size(); ++i) {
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
  } catch (const CLI::ParseError& error) {
    return Error{std::string(error.what()) + "; see --help"};
  }
  if (app.remaining_size() != 0) return unexpected(app, app.remaining().front());
  for (const auto& [parser, action, command_to_run] : commands) {
    if (!parser->parsed()) continue;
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
    std::vector<std::string> joined = hotseam::cli::join_optional_values({words, words + count});
    for (size_t i = 0; i < joined.size(); ++i) words[i] = joined[i].data();
    const hotseam::Result<int> status = hotseam::cli::run_command_line(static_cast<int>(joined.size()), words);
    if (status) return *status;
    hotseam::log::error(status.error().message);
  } catch (const std::bad_alloc&) {
    hotseam::log::error(hotseam::cli::out_of_memory());
  } catch (const std::exception& error) {
    hotseam::log::error(error.what());
  }
  return 1;
}
