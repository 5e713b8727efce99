// `hotseam run` puts "folder=PATH," before the agent's options, since its command may start the JVM in another folder.
// Relative paths then mean what they meant where they were typed.
#pragma once

#include <string>
#include <string_view>

#include "options/options.hpp"

namespace hotseam {

constexpr std::string_view kFolderOption = "folder=";

inline std::string with_launch_folder(std::string_view folder, const std::string& option_text) {
  return std::string(kFolderOption) + escape_option_value(folder) + (option_text.empty() ? "" : ",") + option_text;
}

// Takes it off the text. Empty if there is none.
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
