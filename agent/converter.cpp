#include "agent/converter.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "agent/kin.hpp"
#include "agent/rescued_files.hpp"
#include "agent/thread_clock.hpp"
#include "base/agent_reply.hpp"
#include "base/option_values.hpp"
#include "base/text.hpp"
#include "base/xlog/xlog.hpp"

namespace hotseam::agent {
namespace {

using Words = PreparedCommand::Words;

constexpr const char* kKept = ". The recording is kept; convert it with:";

std::string find_command_line() {
  Words places;
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&find_command_line), &library) != 0) {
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

std::vector<char*> list_of(Words& words) {
  std::vector<char*> list;
  for (std::string& word : words) list.push_back(word.data());
  list.push_back(nullptr);
  return list;
}

bool names_a_descriptor(const std::string& word) {
  return word.starts_with("/dev/fd/") || word.starts_with("/proc/");
}

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words arguments_for(const Conversion& conversion) {
  return joined({conversion.recording_path, "-f", conversion.output_path}, view_flags(conversion.options));
}

}  // namespace

Error Conversion::failure() const {
  return Error{quote(output_path) + " was not written; run hotseam convert on " + quote(recording_path)};
}

PreparedCommand::PreparedCommand(std::string program, Words words, Words environment, std::string advice)
    : program_(std::move(program)),
      words_(std::move(words)),
      environment_(std::move(environment)),
      advice_(std::move(advice)),
      word_list_(list_of(words_)),
      environment_list_(list_of(environment_)),
      command_{program_.c_str(), word_list_.data(), environment_list_.data(), advice_,
               std::any_of(words_.begin(), words_.end(), names_a_descriptor)} {}

// The variable asks for a profile even where a `source` cannot be used.
Converter::Converter() : program_(find_command_line()), environment_{"HOTSEAM_FROM_AGENT=1"} {
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
    // Whatever it starts is not to be profiled into our files.
    if (!is_jvm_options_variable(*variable)) environment_.emplace_back(*variable);
  }
}

PreparedCommand Converter::prepare(const Words& arguments, std::string advice, const Words& variables) const {
  const Words words = joined({program_.empty() ? "hotseam" : program_}, arguments);
  for (const std::string& word : words) advice += " " + shell_word(word);
  return {program_, joined(words, xlog::converter_flags()), joined(variables, environment_), printable(advice) + "\n"};
}

bool Converter::convert(const Conversion& conversion, bool finishes) const {
  if (is_exchange_file(conversion.output_path)) return true;
  const Words command = finishes ? Words{"convert", "--finish"} : Words{"convert"};
  const RescuedFiles rescued;
  return run_child(prepare(joined(command, arguments_for(conversion)), kKept, {rescued.variable()}).command(),
                   read_clock(CLOCK_MONOTONIC) + kLongestSeconds * kSecond);
}

std::unique_ptr<CrashCommands> Converter::crash_commands(const Conversion& conversion,
                                                         const std::string& error_file) const {
  Words postmortem{"postmortem", "--pid=" + std::to_string(getpid())};
  if (!error_file.empty()) postmortem.push_back("--error-file=" + error_file);
  return std::unique_ptr<CrashCommands>(
      new CrashCommands{prepare(joined(postmortem, arguments_for(conversion)), kKept),
                        prepare(postmortem, ". For source lines in the JVM's log, run:")});
}

}  // namespace hotseam::agent
