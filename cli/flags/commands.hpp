#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "options/table.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace hotseam::cli {

// Gives the exit status, or an error, which is printed and exits with 1.
using Action = std::function<Result<int>()>;

// It hides the argument parser, whose header is slow to compile.
class Command {
 public:
  Command(CLI::App& app, std::vector<std::string>*& command_to_run) : app_(app), command_to_run_(command_to_run) {}

  void add_switch(const std::string& names, bool& value, const std::string& help);
  void add_value(const std::string& names, std::string& value, const std::string& value_name, const std::string& help);
  // A flag that may be repeated.
  void add_values(const std::string& names, std::vector<std::string>& values, const std::string& value_name,
                  const std::string& help);
  // A flag that takes every word up to the next flag.
  void add_list(const std::string& names, std::vector<std::string>& values, const std::string& value_name,
                const std::string& help);
  void add_operands(const std::string& name, std::vector<std::string>& values, const std::string& help);
  void add_operand(const std::string& name, std::string& value, const std::string& help);
  // Takes the first operand and every word after it as they are.
  void add_command_to_run(std::vector<std::string>& words, const std::string& help);

  using GivenOption = hotseam::GivenOption;
  // Adds the table's options for this use as flags. Those given are appended to `given`, and not yet checked.
  void add_table_options(OptionSpec::Use use, std::vector<GivenOption>& given);
  // The same for some options, by name.
  void add_table_options(std::initializer_list<std::string_view> names, std::vector<GivenOption>& given);

 private:
  CLI::Option* add_table_option(const OptionSpec& spec, std::vector<GivenOption>& given);
  void add_asprof_flags(std::vector<GivenOption>& given);

  CLI::App& app_;
  std::vector<std::string>*& command_to_run_;
};

Result<Options> options_from(const std::vector<Command::GivenOption>& given, Purpose purpose = Purpose::record);

// Each declares its arguments and returns what to do once they are parsed.
Action define_annotate(Command command);
Action define_attach(Command command);
Action define_start(Command command);
Action define_stop(Command command);
Action define_dump(Command command);
Action define_status(Command command);
Action define_convert(Command command);
Action define_crash(Command command);
Action define_diff(Command command);
Action define_index(Command command);
Action define_layout(Command command);
Action define_manual(Command command);
Action define_postmortem(Command command);
Action define_push(Command command);
Action define_report(Command command);
Action define_run(Command command);
Action define_spawner(Command command);
Action define_spool(Command command);
Action define_symbolize(Command command);

}  // namespace hotseam::cli
