#include "cli/push/spool.hpp"

#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <csignal>
#include <memory>

#include "base/file.hpp"
#include "base/standard_streams.hpp"
#include "cli/flags/commands.hpp"
#include "cli/push/requests.hpp"
#include "options/push_url.hpp"

namespace hotseam::cli {
namespace {

struct SpoolArguments {
  std::vector<std::string> folders;
  std::vector<Command::GivenOption> options;
  std::string recording;
  std::string limit = "0";
  std::string url;
  std::string state = PushState{}.text();
  std::string answer;
  std::string note;
};

// A sender may outlive the JVM. Whoever reads the JVM's output through a pipe must not wait for it.
void leave_streams_with_parent() {
  constexpr auto kLeave = [](int) { detach_streams(); };
  const pid_t parent = getppid();
  std::signal(SIGHUP, kLeave);
  prctl(PR_SET_PDEATHSIG, SIGHUP);
  if (getppid() != parent) kLeave(0);
}

Result<int> add_recording(const SpoolArguments& arguments) {
  const Result<uint64_t> limit = parse_number(arguments.limit, 0, UINT64_MAX);
  if (!limit) return Error{"bad --limit: " + limit.error().message};
  const Result<Options> options = options_from(arguments.options, Purpose::show);
  if (!options) return options.error();
  std::signal(SIGXFSZ, SIG_IGN);
  utsname machine{};
  uname(&machine);
  const Result<std::vector<std::string>> requests = requests_for(arguments.recording, options->view, machine.nodename);
  if (!requests) return requests.error();
  const Status added = add_to_spool(arguments.folders.front(), *requests, *limit);
  if (!added) return added.error();
  unlink(arguments.note.c_str());
  return 0;
}

Result<int> send_waiting(const SpoolArguments& arguments) {
  const Result<std::string> url = parse_push_url(arguments.url);
  if (!url) return url.error();
  std::optional<PushState> state = PushState::parse(arguments.state);
  if (!state) return Error{"bad --state; leave it out"};
  const Result<uint64_t> answer = parse_number(arguments.answer, 0, INT32_MAX);
  if (answer) leave_streams_with_parent();
  for (const std::string& folder : arguments.folders) {
    if (!answer && !id_of(folder)) return system_error("cannot open the spool " + quote(folder));
  }
  send_spools(arguments.folders, *url, *state);
  if (answer) return write_all(static_cast<int>(*answer), state->text()) ? 0 : 1;
  return state->failures == 0 && state->refused == 0 ? 0 : 1;
}

}  // namespace

Action define_spool(Command command) {
  const auto arguments = std::make_shared<SpoolArguments>();
  command.add_operands("FOLDER", arguments->folders, "a folder hotseam-spool-ID");
  command.add_value("--send", arguments->url, "URL", "send what waits there, and delete what was sent");
  command.add_value("--add", arguments->recording, "FILE", "put a recording of this machine there");
  command.add_value("--limit", arguments->limit, "BYTES", "with --add: drop the oldest beyond this size");
  command.add_table_options({"include", "require", "exclude"}, arguments->options);
  command.add_value("--state", arguments->state, "TEXT", "for the agent: what the last try left");
  command.add_value("--answer", arguments->answer, "N", "for the agent: the descriptor for what this try leaves");
  command.add_value("--note", arguments->note, "FILE", "for the agent: a file to delete once --add is done");
  return [arguments]() -> Result<int> {
    if (arguments->folders.empty() || arguments->url.empty() == arguments->recording.empty()) {
      return Error{"write hotseam spool --send URL FOLDER"};
    }
    return arguments->url.empty() ? add_recording(*arguments) : send_waiting(*arguments);
  };
}

}  // namespace hotseam::cli
