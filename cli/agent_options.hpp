// What the commands that load the agent share.
#pragma once

#include "cli/commands.hpp"

namespace hotseam::cli {

// The library that belongs to this program.
Result<std::string> find_agent();

// "name,name=value", as the agent takes them.
Result<std::string> agent_option_text(std::vector<Command::GivenOption> options);

}  // namespace hotseam::cli
