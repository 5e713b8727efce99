// What the commands that load the agent share.
#pragma once

#include "cli/flags/commands.hpp"

namespace hotseam::cli {

// The agent or the jar that belongs to this program.
Result<std::string> find_companion(const std::string& name);

// "name,name=value", as the agent takes them. A value may hold any text.
Result<std::string> agent_option_text(std::vector<Command::GivenOption> options);

// Any text as one word of JAVA_TOOL_OPTIONS, which the JVM splits at spaces outside quotation marks.
std::string tool_options_word(std::string_view text);

}  // namespace hotseam::cli
