// A run in another JVM. Where the JVM has our user and our files, the agent writes the output, as after a launch. Else
// it records into its /tmp, and the output is made here: see delivery.hpp.
#pragma once

#include <ctime>

#include "cli/attach/agent_link.hpp"
#include "cli/attach/delivery.hpp"
#include "cli/flags/commands.hpp"

namespace hotseam::cli {

// The options as they were typed, and parsed.
struct RequestedOptions {
  std::vector<Command::GivenOption> given;
  Options options;
};

class RemoteRun {
 public:
  // Checks the output first. With `is_watched`, this process stays to the end of the run.
  static Result<RemoteRun> start(const Target& target, AgentLink& link, const RequestedOptions& requested,
                                 bool is_watched);

  const std::string& answer() const { return answer_; }

  // Seldom asks the JVM, unless `is_due`.
  bool is_over(bool is_due);
  // Stops the run if it is still on, and sees to it that its output is written. Gives the exit status.
  Result<int> finish();

 private:
  RemoteRun(const Target& target, AgentLink& link, Options options)
      : target_(target), link_(link), options_(std::move(options)) {}

  bool ask_whether_on();
  Status ensure_output();

  const Target& target_;
  AgentLink& link_;
  Options options_;
  std::string answer_;
  RunFacts facts_;
  RunFacts first_facts_;
  time_t started_at_ = time(nullptr);
  UniqueFd exchanged_;  // the recording, if a delivery process waits for it
  pid_t delivery_pid_ = 0;
  bool is_over_ = false;
};

// For the run that is on, whoever started it. Gives the answer for the user.
Result<std::string> stop_or_dump(const Target& target, AgentLink& link, const RequestedOptions& requested, bool stops);

Result<std::string> status_of(AgentLink& link);

}  // namespace hotseam::cli
