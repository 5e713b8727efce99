#include "hotspot/jit/compile_commands.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace hotseam::hotspot {
namespace {

// The JVM takes java/lang/String.indexOf, java.lang.String::indexOf and java/lang/String indexOf, with or without the
// start of a signature.
std::optional<CompileCommands::Method> parse_pattern(std::string text) {
  CompileCommands::Method pattern;
  if (const size_t bracket = text.find('('); bracket != std::string::npos) {
    pattern.signature = split(std::string_view(text).substr(bracket), ' ').front();
    text.erase(bracket);
  }
  if (const size_t colons = text.find("::"); colons != std::string::npos) {
    std::replace(text.begin(), text.end(), '.', '/');
    text.replace(colons, 2, " ");
  }
  std::replace(text.begin(), text.end(), '.', ' ');
  std::vector<std::string_view> words = split(text, ' ');
  std::erase(words, "");
  if (words.size() < 2 || words.back() == "false") return std::nullopt;
  pattern.class_name = words[0];
  pattern.name = words[1];
  return pattern;
}

}  // namespace

void CompileCommands::add(std::string_view lines) {
  for (const std::string_view whole : split(lines, '\n')) {
    std::string line(trim(whole.substr(0, whole.find('#'))));
    std::ranges::replace_if(
        line, [](char each) { return each == ',' || each == '\t'; }, ' ');
    const size_t blank = std::min(line.find(' '), line.size());
    std::string kind = lower_case(line.substr(0, blank));
    if (kind != "dontinline" && kind != "exclude" && kind != "compileonly" && kind != "inline") continue;
    if (std::optional<Method> pattern = parse_pattern(line.substr(blank))) {
      commands_.push_back({std::move(kind), std::move(*pattern)});
    }
  }
}

bool CompileCommands::any(std::string_view kind, const Method& method) const {
  return std::ranges::any_of(commands_, [&](const Command& command) {
    return command.kind == kind && matches_pattern(command.pattern.class_name, method.class_name) &&
           matches_pattern(command.pattern.name, method.name) &&
           method.signature.starts_with(command.pattern.signature);
  });
}

bool CompileCommands::excludes(const Method& method) const {
  const bool lists_all = std::ranges::count(commands_, "compileonly", &Command::kind) != 0;
  return any("exclude", method) || (lists_all && !any("compileonly", method));
}

bool CompileCommands::forbids_inlining(const Method& method) const {
  return !any("inline", method) && (any("dontinline", method) || any("exclude", method));
}

}  // namespace hotseam::hotspot
