// What `hotseam run` puts before the agent's options: "started=NANOSECONDS,folder=PATH,".
// The folder keeps the meaning of relative paths, since the command may start the JVM in another one. The time tells
// the files of earlier commands, which may be replaced, from those of this command's other JVMs.
#pragma once

#include <charconv>
#include <string>
#include <string_view>

#include "options/options.hpp"

namespace hotseam {

constexpr std::string_view kStartedOption = "started=";
constexpr std::string_view kFolderOption = "folder=";

inline std::string with_launch_time(uint64_t unix_ns, const std::string& option_text) {
  return std::string(kStartedOption) + std::to_string(unix_ns) + "," + option_text;
}

// Removes "started=" from the front of the text, and returns its time or 0.
inline uint64_t take_launch_time(std::string_view& text) {
  if (!text.starts_with(kStartedOption)) return 0;
  uint64_t unix_ns = 0;
  const auto [end, error] = std::from_chars(text.begin() + kStartedOption.size(), text.end(), unix_ns);
  if (error != std::errc() || end == text.end() || *end != ',') return 0;
  text.remove_prefix(end + 1 - text.begin());
  return unix_ns;
}

inline std::string with_launch_folder(std::string_view folder, const std::string& option_text) {
  return std::string(kFolderOption) + escape_option_value(folder) + (option_text.empty() ? "" : ",") + option_text;
}

// Removes "folder=" from the front of the text, and returns its path or nothing.
inline std::string take_launch_folder(std::string_view& text) {
  std::string folder;
  if (!text.starts_with(kFolderOption)) return folder;
  size_t at = kFolderOption.size();
  for (; at < text.size() && text[at] != ','; ++at) {
    if (text[at] == '\\' && at + 1 < text.size()) ++at;
    folder += text[at];
  }
  text.remove_prefix(at);
  return folder;
}

}  // namespace hotseam
