#include "agent/files/converter.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "agent/files/answer_pipe.hpp"
#include "agent/signal/thread_clock.hpp"
#include "base/agent_reply.hpp"
#include "base/argument_list.hpp"
#include "base/earlier_warnings.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "log/xlog.hpp"

namespace hotseam::agent {
namespace {

using Words = PreparedCommand::Words;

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

// Makes paths absolute, since the JVM may have changed its folder by the time the converter starts.
std::string with_absolute_path(std::string_view entry, const std::string& folder) {
  for (const std::string_view name : {"TMPDIR=", "HOTSEAM_CACHE=", "DEBUGINFOD_CACHE_PATH="}) {
    if (!entry.starts_with(name) || entry == name) continue;
    return std::string(name) + absolute_path(std::string(entry.substr(name.size())), folder);
  }
  return std::string(entry);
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
  if (id_of(recording_path)) return Error{quote(output_path).append(kNotConverted) + quote(recording_path)};
  return Error{quote(output_path) + " was not written, as " + quote(recording_path) + " has been deleted"};
}

PreparedCommand::PreparedCommand(std::string program, Words words, Words environment, std::string advice,
                                 const Conversion* conversion)
    : program_(std::move(program)),
      words_(std::move(words)),
      environment_(std::move(environment)),
      advice_(std::move(advice)),
      word_list_(argument_list(words_)),
      environment_list_(argument_list(environment_)),
      command_{program_.c_str(), word_list_.data(), environment_list_.data(), advice_} {
  if (conversion == nullptr) return;
  recording_ = conversion->recording_path;
  command_.recording = recording_.c_str();
  command_.output_descriptor = descriptor_named(conversion->output_path).value_or(-1);
  command_.is_private = is_in_temporary_folder(conversion->output_path);
}

// HOTSEAM_FROM_AGENT asks for a profile even if a source= or debug-dir= cannot be used.
Converter::Converter(const std::string& folder, bool runs_often)
    : program_(find_command_line()), environment_{"HOTSEAM_FROM_AGENT=1"} {
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
    const std::string_view entry = *variable;
    // A JVM that the converter starts must not be profiled into our files.
    if (std::ranges::count(kJvmOptionsVariables, entry.substr(0, entry.find('='))) == 0) {
      environment_.push_back(with_absolute_path(entry, folder));
    }
  }
  // Root's JVM may give up its rights later, and must not get them back through us.
  if (!runs_often || program_.empty() || getuid() == 0 || geteuid() == 0) return;
  spawner_.emplace([this](int socket) {
    const PreparedCommand prepared(program_, {"hotseam", "spawner", program_, std::to_string(socket)}, environment_, "",
                                   nullptr);
    ChildCommand command = prepared.command();
    command.output_descriptor = socket;
    command.stop_signals = StopSignals::blocked;
    return start_child(command);
  });
}

bool Converter::execute(const ChildCommand& command, uint64_t longest_ns) const {
  const uint64_t deadline_ns = read_clock(CLOCK_MONOTONIC) + longest_ns;
  Ending ending = await_child(start_child(command), deadline_ns);
  if (spawner_ && (ending == Ending::not_started || ending == Ending::not_executed)) {
    Words variables;
    for (char* const* entry = command.environment; *entry != nullptr; ++entry) {
      if (std::ranges::count(environment_, *entry) == 0) variables.emplace_back(*entry);
    }
    ending = spawner_->run(command, std::move(variables), deadline_ns);
  }
  return report_ending(command, ending);
}

PreparedCommand Converter::prepare(Words arguments, const Conversion* conversion, const RescuedFiles* rescued,
                                   Words variables) const {
  if (conversion != nullptr) arguments = joined(std::move(arguments), arguments_for(*conversion));
  const Words words = joined({program_.empty() ? "hotseam" : program_}, arguments);
  std::string advice =
      conversion != nullptr ? ". The recording is kept; convert it with:" : ". For source lines in the JVM's log, run:";
  for (const std::string& word : words) advice += " " + shell_word(word);
  if (rescued != nullptr) variables.push_back(rescued->variable());
  return {program_, joined(words, xlog::converter_flags()), joined(std::move(variables), environment_),
          printable(advice) + "\n", conversion};
}

bool Converter::convert(const Conversion& conversion, bool finishes) const {
  if (is_exchange_file(conversion.output_path)) return true;
  const RescuedFiles rescued;
  return execute(prepare(finishes ? Words{"convert", "--finish"} : Words{"convert"}, &conversion, &rescued).command());
}

bool Converter::convert_period(const Conversion& period, std::string& earlier_warnings) const {
  constexpr size_t kMostBytesOfMarks = 8 * kKibibyte;
  if (is_exchange_file(period.output_path)) return true;
  const RescuedFiles rescued;
  const AnswerPipe pipe;
  const PreparedCommand prepared =
      prepare({"convert", "--finish"}, &period, &rescued,
              {std::string(kEarlierWarningsVariable) + "=" + std::to_string(pipe.fd()) + ";" + earlier_warnings});
  ChildCommand command = prepared.command();
  command.output_descriptor = pipe.fd();
  command.stop_signals = StopSignals::blocked;
  const bool has_output = execute(command);
  if (earlier_warnings.size() > kMostBytesOfMarks) earlier_warnings.clear();
  earlier_warnings += pipe.read();
  return has_output;
}

bool Converter::run(const Words& arguments, const std::string& advice, uint64_t longest_ns, int descriptor,
                    StopSignals stop_signals) const {
  const PreparedCommand prepared(program_, joined(joined({"hotseam"}, arguments), xlog::converter_flags()),
                                 environment_, printable(advice) + "\n", nullptr);
  ChildCommand command = prepared.command();
  command.output_descriptor = descriptor;
  command.stop_signals = stop_signals;
  return execute(command, longest_ns);
}

std::unique_ptr<CrashCommands> Converter::crash_commands(const Conversion& conversion, const std::string& error_file,
                                                         const RescuedFiles* rescued) const {
  Words postmortem{"postmortem", "--pid=" + std::to_string(getpid())};
  if (!error_file.empty()) postmortem.push_back("--error-file=" + error_file);
  return std::unique_ptr<CrashCommands>(
      new CrashCommands{prepare(postmortem, &conversion, rescued),
                        prepare(joined(postmortem, view_flags(conversion.options)), nullptr, nullptr)});
}

}  // namespace hotseam::agent
