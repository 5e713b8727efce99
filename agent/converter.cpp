#include "agent/converter.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

#include "base/text.hpp"
#include "base/xlog/xlog.hpp"

namespace hotseam::agent {
namespace {

using Words = std::vector<std::string>;

std::string find_command_line() {
  Words places;
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&prepare_converter_commands), &library) != 0) {
    const std::string folder = folder_of(through_links(library.dli_fname));
    places = {folder_of(folder) + "/bin", folder};
  }
  const char* path = std::getenv("PATH");
  for (const std::string_view folder : split(path != nullptr ? path : "/usr/local/bin:/usr/bin", ':')) {
    if (folder.starts_with('/')) places.emplace_back(folder);
  }
  for (const std::string& folder : places) {
    if (access((folder + "/hotseam").c_str(), X_OK) == 0) return folder + "/hotseam";
  }
  return "";
}

char* keep(std::string_view text) {
  char* copy = new char[text.size() + 1]();
  text.copy(copy, text.size());
  return copy;
}

char* const* keep(const Words& words) {
  auto* list = new char*[words.size() + 1]();
  for (size_t i = 0; i < words.size(); ++i) list[i] = keep(words[i]);
  return list;
}

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

ConverterCommands prepare_converter_commands(const OutputFiles& files, const Options& options,
                                             const std::string& error_file) {
  Words variables;
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable)
    variables.emplace_back(*variable);
  char* const* environment = keep(variables);
  const std::string program = find_command_line();
  const auto command = [&](const Words& arguments, std::string advice) {
    const Words words = joined({program.empty() ? "hotseam" : program}, arguments);
    for (const std::string& word : words) advice += " " + shell_word(word);
    return ChildCommand{keep(program), keep(joined(words, xlog::converter_flags())), environment,
                        keep(printable(advice) + "\n")};
  };

  const Words conversion = joined({files.recording_path(), "-f", files.output_path()}, view_flags(options));
  Words postmortem{"postmortem", "--pid=" + std::to_string(getpid())};
  if (!error_file.empty()) postmortem.push_back("--error-file=" + error_file);
  const std::string kept = ". The recording is kept; convert it with:";
  return {command(joined({"convert", "--finish"}, conversion), kept), command(joined(postmortem, conversion), kept),
          command(postmortem, ". For source lines in the JVM's log, run:")};
}

}  // namespace hotseam::agent
