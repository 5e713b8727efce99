// The man page and the shell's completion, written from the commands' own definitions.
#pragma once

#include <string>
#include <vector>

namespace hotseam::cli {

struct CommandHelp {
  struct Argument {
    std::vector<std::string> names;  // "-f" and "--file", or an operand's "PID"
    std::string value;               // "FILE", or empty
    std::string text;
  };
  std::string name;
  std::string summary;
  std::vector<Argument> arguments;
};

std::vector<CommandHelp> describe_commands();

}  // namespace hotseam::cli
