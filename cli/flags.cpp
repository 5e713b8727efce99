// Turns the table of options and the commands' own arguments into flags of the parser.
#include "cli/flags/commands.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/text.hpp"
#include "cli/convert/terminal.hpp"
#include "log/log.hpp"
#include "options/ported.hpp"

namespace hotseam::cli {
namespace {

// As -o takes them.
std::vector<std::string_view> format_names() {
  std::vector<std::string_view> names;
  names.reserve(kFormatKinds.size());
  for (const FormatKind& kind : kFormatKinds) names.push_back(kind.option.empty() ? "flat" : kind.option);
  return names;
}

std::string format_list() {
  std::string list;
  for (const std::string_view name : format_names()) list.append(list.empty() ? "" : ", ").append(name);
  return list;
}

// Empty if the value begins with a format. async-profiler's other formats get their own advice later.
std::string check_format_name(const std::string& value) {
  const std::string name = value.substr(0, value.find_first_of(",="));
  const std::vector<std::string_view> formats = format_names();
  if (name == "traces" || name == "tree" || std::find(formats.begin(), formats.end(), name) != formats.end()) return "";
  return quote(name) + " is no format" +
         suggestion(name, formats, "the formats are " + format_list() + ", and -f names the file");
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

void Command::add_list(const std::string& names, std::vector<std::string>& values, const std::string& value_name,
                       const std::string& help) {
  app_.add_option(names, values, help)->type_name(value_name);
}

void Command::add_operands(const std::string& name, std::vector<std::string>& values, const std::string& help) {
  app_.add_option(name, values, help)->type_name("");
}

void Command::add_operand(const std::string& name, std::string& value, const std::string& help) {
  // The parser keeps the last word for a required operand, so a pid is not taken for a flag's optional value.
  app_.add_option(name, value, help)->type_name("")->required(name == "JVM");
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
    const auto take = [&spec, &given, &app = app_, &command = command_to_run_](const CLI::results_t& values) {
      const std::string& value = values.back();
      // Any such value begins with a digit, and the parser cannot tell it from a main class.
      const bool is_operand = !value.empty() && std::isdigit(static_cast<unsigned char>(value[0])) == 0;
      if (is_operand && command != nullptr) {
        throw CLI::ValidationError(quote(value) + " is not a value for --" + std::string(spec.name) +
                                   "; if it is the command, put -- before it");
      }
      CLI::Option* jvm = is_operand ? app.get_option_no_throw("JVM") : nullptr;
      if (jvm != nullptr) jvm->add_result(value);
      given.push_back({std::string(spec.name), value.empty() || jvm != nullptr ? std::nullopt : std::optional(value)});
      return true;
    };
    return app_.add_option(names, CLI::callback_t(take), std::string(spec.help))
        ->expected(0, 1)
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
  app_.add_option_function<std::string>("-o", take_format, "the format: " + format_list())
      ->type_name("FORMAT")
      ->check(check_format_name)
      ->trigger_on_parse();
  for (const OptionSpec& spec : ported_options()) add_table_option(spec, given)->group("");
}

Result<Options> options_from(const std::vector<Command::GivenOption>& given, Purpose purpose) {
  Options options;
  if (const Status applied = apply_options(options, given, purpose); !applied) return applied.error();
  log::set_quiet(options.quiet);
  fit_to_terminal(options);
  // For a new run the agent prints these notes itself.
  if (purpose == Purpose::show) std::for_each(options.notes.begin(), options.notes.end(), log::note);
  return options;
}

}  // namespace hotseam::cli
