// The one table behind the agent's options and the command line's flags.
#pragma once

#include <span>
#include <string_view>
#include <variant>

#include "options/options.hpp"

namespace hotseam {

struct OptionSpec {
  enum class Use : uint8_t {
    sampling,  // for the agent and `hotseam run`
    output,    // for those and `hotseam convert`
    input,     // for the commands that read collapsed stacks
    logging,   // for the agent and every command
  };

  using Setter = Status (*)(Options& options, std::string_view value);
  // Where the value goes. The options of options/events.hpp have none of these.
  using Field = std::variant<std::monostate, Setter, Format, bool ViewOptions::*, std::string ViewOptions::*,
                             std::vector<std::string> ViewOptions::*>;

  std::string_view name;
  char letter;             // the short flag, or 0
  std::string_view value;  // what the help calls the value; empty if it takes none, in [] if it may be left out
  Use use;
  std::string_view help;
  Field field;
  std::string (*to_absolute)(std::string_view path) = nullptr;  // for a path, which may be used in another folder

  bool needs_value() const { return !value.empty() && !value.starts_with('['); }
};

std::span<const OptionSpec> option_table();

// Null if there is none of that name.
const OptionSpec* find_option(std::span<const OptionSpec> table, std::string_view name);

struct GivenOption {
  std::string name;
  std::optional<std::string> value;

  static GivenOption parse(std::string_view text);  // NAME or NAME=VALUE
  std::string text() const { return name + (value ? "=" + *value : ""); }
  std::string quoted() const;
};

enum class Purpose : uint8_t {
  record,  // the events that are named are recorded
  show,    // event= only picks one of those that were
};

// An error quotes the option and suggests the nearest valid one.
Status apply_options(Options& options, std::span<const GivenOption> given, Purpose purpose);

// The reverse, for another process that is to show a recording as these options ask.
std::vector<GivenOption> view_options_of(const Options& options);

}  // namespace hotseam
