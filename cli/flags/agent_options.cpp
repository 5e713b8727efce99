#include "cli/flags/agent_options.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/file.hpp"
#include "base/text.hpp"

namespace hotseam::cli {

Result<std::string> find_companion(const std::string& name) {
  const std::string folder = folder_of(through_links("/proc/self/exe"));
  const std::string usual = folder_of(folder) + "/lib/" + name;
  const std::string beside = folder + "/" + name;
  for (const std::string& path : {usual, beside}) {
    if (access(path.c_str(), R_OK) == 0) return path;
  }
  return Error{name + " is missing; build or install it as " + quote(usual)};
}

Result<std::string> agent_option_text(std::vector<Command::GivenOption> options) {
  std::string text;
  // xlog= takes all that follows it.
  std::stable_partition(options.begin(), options.end(), [](const auto& option) { return option.name != "xlog"; });
  for (auto& [name, value] : options) {
    // The JVM may have another working folder.
    const OptionSpec* spec = find_option(option_table(), name);
    if (spec != nullptr && spec->to_absolute != nullptr && value) value = spec->to_absolute(*value);
    if (name != "xlog" && value) value = escape_option_value(*value);
    text += (text.empty() ? "" : ",") + std::string(name) + (value ? "=" + *value : "");
  }
  return text;
}

std::string tool_options_word(std::string_view text) {
  std::string word = "\"";
  for (const char c : text) word += c == '"' ? std::string(R"("'"'")") : std::string(1, c);
  return word + '"';
}

}  // namespace hotseam::cli
