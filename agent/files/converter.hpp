#pragma once

#include <memory>

#include "agent/files/child_command.hpp"
#include "agent/files/rescued_files.hpp"
#include "agent/files/spawner.hpp"
#include "base/units.hpp"
#include "options/options.hpp"

namespace hotseam::agent {

// What is to be made of a recording.
struct Conversion {
  std::string recording_path;
  std::string output_path;
  Options options;
  bool names_output = false;  // a stop or a dump has named another output

  Error failure() const;
};

// A ChildCommand with the text that it points to.
class PreparedCommand {
 public:
  using Words = std::vector<std::string>;

  PreparedCommand(std::string program, Words words, Words environment, std::string advice,
                  const Conversion* conversion);
  PreparedCommand(const PreparedCommand&) = delete;
  PreparedCommand& operator=(const PreparedCommand&) = delete;

  const ChildCommand& command() const { return command_; }

 private:
  std::string program_;
  Words words_;
  Words environment_;
  std::string advice_;
  std::string recording_;
  std::vector<char*> word_list_;
  std::vector<char*> environment_list_;
  ChildCommand command_;
};

// They are made ready at the start of a run, because after a crash nothing may be allocated.
struct CrashCommands {
  PreparedCommand report_crash;
  PreparedCommand annotate_log;  // for a crash after the profile was written
};

// Runs the `hotseam` command.
class Converter {
 public:
  static constexpr uint64_t kLongestSeconds = 60;

  // Finds the command and copies the environment now, since at the end the loader's lock may be held. Relative paths in
  // the environment start from `folder`.
  // With `runs_often`, it also starts a Spawner.
  Converter(const std::string& folder, bool runs_often);

  // With `finishes`, the recording is closed and gets its symbols. False after a warning that tells what to run.
  bool convert(const Conversion& conversion, bool finishes) const;
  // The same for a loop's period, which does not repeat the warnings that `earlier_warnings` has the marks of.
  bool convert_period(const Conversion& period, std::string& earlier_warnings) const;
  // Any other command. `advice` ends the warning if it fails, and it inherits `descriptor`.
  bool run(const PreparedCommand::Words& arguments, const std::string& advice, uint64_t longest_ns, int descriptor,
           StopSignals stop_signals) const;
  // `error_file` is the JVM's -XX:ErrorFile, or empty. `rescued` may be null.
  std::unique_ptr<CrashCommands> crash_commands(const Conversion& conversion, const std::string& error_file,
                                                const RescuedFiles* rescued) const;

 private:
  PreparedCommand prepare(PreparedCommand::Words arguments, const Conversion* conversion, const RescuedFiles* rescued,
                          PreparedCommand::Words variables = {}) const;
  bool execute(const ChildCommand& command, uint64_t longest_ns = kLongestSeconds * kSecond) const;

  std::string program_;
  PreparedCommand::Words environment_;
  std::optional<Spawner> spawner_;
};

}  // namespace hotseam::agent
