// The commands for a running JVM: attach, start, stop, dump and status.
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <memory>

#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/attach/jvm_finder.hpp"
#include "cli/attach/remote_run.hpp"
#include "cli/convert/conversion.hpp"
#include "cli/convert/sources.hpp"
#include "log/log.hpp"

namespace hotseam::cli {
namespace {

struct AttachArguments {
  std::vector<Command::GivenOption> options;
  std::string jvm;
  std::string duration;
};

using Step = Result<int> (*)(const Target&, AgentLink&, const RequestedOptions&);

volatile std::sig_atomic_t g_is_interrupted;

// A second signal ends this process. The agent or the delivery process still writes the output.
void catch_interruptions() {
  struct sigaction action {};
  action.sa_handler = [](int) { g_is_interrupted = 1; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before {};
    sigaction(signal, nullptr, &before);
    if (signal != SIGHUP || before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

void watch(RemoteRun& run, const Options& options) {
  const bool shows_progress = isatty(STDERR_FILENO) != 0 && !options.quiet;
  const uint64_t planned_ns = options.sampling.timeout_ns;
  const std::string planned = planned_ns != 0 ? " of " + format_duration(planned_ns) : "";
  const auto start = std::chrono::steady_clock::now();
  for (std::string shown; g_is_interrupted == 0; usleep(100'000)) {
    const uint64_t elapsed_ns = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
    if (run.is_over(planned_ns != 0 && elapsed_ns >= planned_ns)) break;
    const std::string line = "\rprofiling: " + std::to_string(elapsed_ns / kSecond) + " s" + planned +
                             "; Ctrl-C ends it and writes the profile\033[K";
    if (shows_progress && std::exchange(shown, line) != line) write_all(STDERR_FILENO, line);
  }
  if (shows_progress) write_all(STDERR_FILENO, "\r\033[K");
}

Result<int> attach(const Target& target, AgentLink& link, const RequestedOptions& requested) {
  catch_interruptions();
  Result<RemoteRun> run = RemoteRun::start(target, link, requested, true);
  if (!run) return run.error();
  if (!run->answer().empty()) log::note(run->answer());
  watch(*run, requested.options);
  return run->finish();
}

Result<int> print(const Result<std::string>& answer, bool is_quiet) {
  if (!answer) return answer.error();
  if (is_quiet || answer->empty()) return 0;
  return write_all(STDOUT_FILENO, printable(*answer) + "\n") ? 0 : 1;
}

Result<int> start(const Target& target, AgentLink& link, const RequestedOptions& requested) {
  const Result<RemoteRun> run = RemoteRun::start(target, link, requested, false);
  if (!run) return run.error();
  return print(run->answer(), requested.options.quiet);
}

template <bool kStops>
Result<int> collect(const Target& target, AgentLink& link, const RequestedOptions& requested) {
  return print(stop_or_dump(target, link, requested, kStops), requested.options.quiet);
}

Result<int> status(const Target& /*target*/, AgentLink& link, const RequestedOptions& /*requested*/) {
  return print(status_of(link), false);
}

Result<int> carry_out(Step step, Purpose purpose, AttachArguments arguments) {
  if (!arguments.duration.empty()) arguments.options.push_back({"timeout", arguments.duration});
  const Result<Options> options = options_from(arguments.options, purpose);
  if (!options) return options.error();
  if (options->xlog.wants_help) return write_all(STDOUT_FILENO, xlog::help()) ? 0 : 1;
  if (const Status there = check_debug_dirs(options->view); !there) return there.error();
  const Result<Target> target = find_jvm(arguments.jvm);
  if (!target) return target.error();
  const std::string java = "/proc/" + std::to_string(target->process().pid()) + "/exe";
  if (const Status usable = check_sources(*options, target->is_foreign() ? "" : java); !usable) return usable.error();
  AgentLink link(*target);
  return step(*target, link, {arguments.options, *options});
}

Action define(Command command, Step step, std::initializer_list<OptionSpec::Use> uses) {
  const auto arguments = std::make_shared<AttachArguments>();
  command.add_operand("JVM", arguments->jvm, "its pid, or a main class or jar that only one JVM has");
  Purpose purpose = Purpose::show;
  for (const OptionSpec::Use use : uses) {
    if (use == OptionSpec::Use::sampling) {
      purpose = Purpose::record;
      command.add_value("-d,--duration", arguments->duration, "SECONDS", "the same as --timeout (default: no end)");
    }
    command.add_table_options(use, arguments->options);
  }
  return [=] { return carry_out(step, purpose, *arguments); };
}

}  // namespace

Action define_attach(Command command) {
  return define(command, attach, {OptionSpec::Use::sampling, OptionSpec::Use::output, OptionSpec::Use::logging});
}

Action define_start(Command command) {
  return define(command, start, {OptionSpec::Use::sampling, OptionSpec::Use::output, OptionSpec::Use::logging});
}

Action define_stop(Command command) {
  return define(command, collect<true>, {OptionSpec::Use::output});
}

Action define_dump(Command command) {
  return define(command, collect<false>, {OptionSpec::Use::output});
}

Action define_status(Command command) {
  return define(command, status, {});
}

}  // namespace hotseam::cli
