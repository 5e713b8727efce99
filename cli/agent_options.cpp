#include "cli/agent_options.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/file.hpp"
#include "base/option_values.hpp"
#include "base/text.hpp"

namespace hotseam::cli {

Result<std::string> find_agent() {
  const std::string folder = folder_of(through_links("/proc/self/exe"));
  const std::string usual = folder_of(folder) + "/lib/libhotseam.so";
  for (const std::string& path : {usual, folder + "/libhotseam.so"}) {
    if (access(path.c_str(), R_OK) == 0) return path;
  }
  return Error{"the agent is missing; build or install it as " + quote(usual)};
}

Result<std::string> agent_option_text(std::vector<Command::GivenOption> options) {
  std::string text;
  // xlog= takes all that follows it.
  std::stable_partition(options.begin(), options.end(), [](const auto& option) { return option.name != "xlog"; });
  for (auto& [name, value] : options) {
    // The JVM may have another working folder.
    if (name == "source" && value) value = absolute_source(*value);
    if (name != "xlog" && value && value->find(',') != std::string::npos) {
      return Error{"the agent cannot take a comma in " + quote(*value) +
                   "; leave it out, or give it to hotseam convert"};
    }
    text += (text.empty() ? "" : ",") + std::string(name) + (value ? "=" + *value : "");
  }
  return text;
}

}  // namespace hotseam::cli
