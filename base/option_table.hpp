// The one table behind the agent's options and the command line's flags.
#pragma once

#include <span>
#include <string_view>

#include "base/options.hpp"

namespace hotseam {

struct OptionSpec {
  enum class Use : uint8_t {
    sampling,  // for the agent and `hotseam run`
    output,    // for those and `hotseam convert`
    logging,   // for the agent and every command
  };

  std::string_view name;
  char letter;             // the short flag, or 0
  std::string_view value;  // what the help calls the value; empty if it takes none
  Use use;
  std::string_view help;
  bool ViewOptions::*view_switch;                     // either this
  Status (*set)(Options& options, std::string_view);  // or this
};

std::span<const OptionSpec> option_table();

// Applies one option. The error quotes it and suggests the nearest valid one.
Status apply_option(Options& options, std::string_view name, std::optional<std::string_view> value);

}  // namespace hotseam
