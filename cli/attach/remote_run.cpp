#include "cli/attach/remote_run.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>

#include "base/text.hpp"
#include "cli/convert/conversion.hpp"
#include "cli/flags/agent_options.hpp"
#include "log/log.hpp"

namespace hotseam::cli {
namespace {

using Given = std::vector<Command::GivenOption>;

bool loops(const Options& options) {
  return options.sampling.loop_ns != 0 || options.sampling.loop_at;
}

bool agent_can_write(const Target& target, const Options& options) {
  return !target.is_foreign() && !is_own_stream(options.file);
}

// The options for the logs, with the names of their files made absolute.
Given absolute_logs(const xlog::Config& config) {
  Given given;
  for (xlog::OutputSpec output : config.outputs) {
    if (output.kind == xlog::OutputSpec::Kind::file) output.file = absolute_pattern(output.file);
    given.push_back({"xlog", xlog::value_for(output)});
  }
  return given;
}

bool is_format(const GivenOption& option) {
  Options options;
  return apply_options(options, {&option, 1}, Purpose::show) && options.format;
}

// With no `file`, the run keeps its own.
Result<std::string> command_text(const Target& target, const std::string& action, const RequestedOptions& requested,
                                 const std::string& file) {
  Given given = requested.given;
  std::erase_if(given, [&](const auto& option) {
    return option.name == "file" || (is_exchange_file(file) && is_format(option)) ||
           (option.name == "xlog" && !target.is_foreign());
  });
  if (!target.is_foreign()) {
    for (GivenOption& log : absolute_logs(requested.options.xlog)) given.push_back(std::move(log));
  }
  if (!file.empty()) given.push_back({"file", file});
  const Result<std::string> text = agent_option_text(std::move(given));
  if (!text) return text.error();
  return action + "," + *text;
}

// As the agent will, but before the JVM is disturbed.
Status check_output(const Target& target, Options options) {
  const Result<std::string> path = first_output(options, target.inner_pid());
  if (!path) return path.error();
  options.file = *path;
  if (const Result<Format> format = output_format(options); !format) return format.error();
  if (Status writable = check_writable(*path); !writable || path->starts_with("/dev/")) return writable;
  return check_writable(recording_path_for(*path));
}

// The agent's converter printed these warnings to the JVM's standard error, which our user may not see.
void repeat_caveats(recording::RecordingFile& file, const Options& options) {
  const Result<Format> format = output_format(options);
  if (const Status prepared = prepare_view(file.recording, options.view); !prepared) {
    log::warning(prepared.error().message);
  } else if (format && notes_spans(options.view, *format)) {
    note_spans(build_profile(std::move(file.recording)));
  }
}

std::string replaced(std::string text, const std::string& part, const std::string& replacement) {
  const size_t at = text.find(part);
  return at == std::string::npos ? text : text.replace(at, part.size(), replacement);
}

// The run's view options, overridden by the requested ones. No other option, and no path to read, is taken from the
// JVM.
Result<Options> merged_options(const Target& target, const RunFacts& run, const Given& given,
                               bool keeps_format = false) {
  Given own;
  for (const std::string_view flag : run.view_flags) {
    if ((flag.starts_with("--source") || flag.starts_with("--debug")) && target.is_foreign()) continue;
    if (flag.starts_with("--")) own.push_back(GivenOption::parse(flag.substr(2)));
  }
  Options shown;
  if (const Status applied = apply_options(shown, own, Purpose::show); !applied) return applied.error();
  Options options{.view = std::move(shown.view)};
  if (keeps_format) options.format = shown.format;
  options.view.picks_event = false;
  if (const Status applied = apply_options(options, given, Purpose::show); !applied) return applied.error();
  return options;
}

std::string answer_for(const std::string& output_path, bool stops) {
  return (stops ? "stopped; the profile is " : "still running; the profile so far is ") + quote(output_path);
}

// For a JVM that cannot run this program. A stop may have moved the recording, so it is known by its descriptor.
Result<std::string> convert_for_agent(const Target& target, const RunFacts& run, const UniqueFd& recording,
                                      const RequestedOptions& requested, bool stops) {
  const bool names_output = !requested.options.file.empty();
  Result<Options> options = merged_options(target, run, requested.given, !names_output);
  if (!options) return options.error();
  const Result<std::string> path = names_output ? first_output(*options, target.inner_pid()) : run.output_path;
  if (!path) return path.error();
  options->file = *path;
  const Result<Format> format = output_format(*options);
  if (!format) return format.error();
  Result<OpenRecording> opened = open_recording(through_links(path_through(recording)));
  if (!opened) return opened.error();
  if (const Status has = check_view(opened->file.recording, options->view); !has)
    return Error{"the recording " + has.error().message};
  const std::string finish_chunk = add_symbols(opened->file, false, options->view);
  if (const Status written = write_conversion(*opened, *options, *format, finish_chunk, stops); !written)
    return written.error();
  return answer_for(*path, stops);
}

Result<std::string> leave_to_agent(const Target& target, AgentLink& link, const RunFacts& run,
                                   const RequestedOptions& requested, bool stops) {
  const bool names_output = !requested.options.file.empty();
  const Result<std::string> command =
      command_text(target, stops ? "stop" : "dump", requested, names_output ? output_pattern(requested.options) : "");
  if (!command) return command.error();
  const bool can_convert = !target.is_foreign() && (names_output || !is_own_stream(run.output_path));
  const UniqueFd recording = can_convert ? target.open_file(run.recording_path) : UniqueFd();
  const Result<AgentReply> reply = link.send(*command);
  if (!reply && recording && reply.error().message.find(kNotConverted) != std::string::npos) {
    return convert_for_agent(target, run, recording, requested, stops);
  }
  if (!reply) return reply.error();
  if (stops && !target.is_foreign()) {
    Result<OpenRecording> opened = open_recording(run.recording_path);
    Result<Options> options = merged_options(target, run, requested.given);
    if (opened && opened->file.finish && options) {
      if (!names_output) options->file = run.output_path;
      add_symbols_by_build_id(opened->file, {});
      repeat_caveats(opened->file, *options);
    }
  }
  return reply->text;
}

Result<std::string> stop_and_await_delivery(const Target& target, AgentLink& link, const RunFacts& run,
                                            const UniqueFd& recording) {
  if (const Result<AgentReply> stopped = link.send("stop"); !stopped) return stopped.error();
  constexpr int kLongestWaitMs = 330'000;
  for (int waited = 0; has_delivery_process(recording) && waited < kLongestWaitMs; waited += 10) usleep(10'000);
  if (!target.find(run.recording_path)) return std::string("stopped; the profile is where 'start' was told to put it");
  return Error{"stopped, but the output that 'start' named was not written; run hotseam convert on /proc/" +
               std::to_string(target.process().pid()) + "/root" + run.recording_path};
}

Result<std::string> fetch(const Target& target, AgentLink& link, const RunFacts& run, const UniqueFd& recording,
                          const RequestedOptions& requested, bool stops) {
  Result<Options> options = merged_options(target, run, requested.given);
  if (!options) return options.error();
  const Result<Destination> destination = Destination::open(target, std::move(*options));
  if (!destination) return destination.error();

  // With an output of this name the agent does not convert. Moving the recording makes its delivery process exit.
  const std::string taken = new_exchange_path(".hsr");
  const bool has_moved = stops && target.move_exchange_file(run.recording_path, taken);
  if (const Result<AgentReply> done = link.send((stops ? "stop,file=" : "dump,file=") + taken); !done) {
    if (has_moved) target.move_exchange_file(taken, run.recording_path);
    return done.error();
  }
  // Wait for the delivery process to exit, since it would still deliver a recording that has been removed.
  for (int waited = 0; has_moved && has_delivery_process(recording) && waited < 5000; ++waited) usleep(1000);
  if (const Status delivered = destination->deliver(target, recording, stops); !delivered) {
    return Error{delivered.error().message + ". The recording is kept as the JVM's " +
                 quote(target.find(taken) ? taken : run.recording_path)};
  }
  target.move_exchange_file(taken);
  if (is_own_stream(destination->output_path())) return std::string();
  return answer_for(destination->output_path(), stops);
}

}  // namespace

Result<RemoteRun> RemoteRun::start(const Target& target, AgentLink& link, const RequestedOptions& requested,
                                   bool is_watched) {
  RemoteRun run(target, link, requested.options);
  std::optional<Destination> destination;
  std::optional<PlacedFile> exchanged;
  if (agent_can_write(target, requested.options)) {
    if (const Status checked = check_output(target, requested.options); !checked) return checked.error();
  } else {
    if (loops(requested.options) || !requested.options.sampling.push_url.empty()) {
      return Error{std::string(loops(requested.options) ? "--loop" : "--push") +
                   " needs a JVM that writes the files by itself; run hotseam as the JVM's user and in its "
                   "container, and name a file"};
    }
    Result<Destination> opened = Destination::open(target, requested.options);
    if (!opened) return opened.error();
    if (!is_watched && is_own_stream(opened->output_path())) return Error{"start returns at once; name a file with -f"};
    destination = std::move(*opened);
    Result<PlacedFile> placed = target.place_exchange_file(".hsr", "");
    if (!placed) return placed.error();
    exchanged.emplace(std::move(*placed));
    // Only the agent's lock tells that the run goes on.
    if (flock(exchanged->fd().get(), LOCK_SH | LOCK_NB) != 0) {
      return Error{system_error("cannot lock a file in the JVM's /tmp").message +
                   "; run hotseam as the JVM's user and in its container, and name a file"};
    }
    flock(exchanged->fd().get(), LOCK_UN);
  }
  const Result<std::string> command =
      command_text(target, "start", requested, exchanged ? exchanged->path() : output_pattern(requested.options));
  if (!command) return command.error();
  Result<AgentReply> reply = link.send(*command);
  if (!reply) return reply.error();
  run.answer_ = std::move(reply->text);
  run.facts_ = std::move(reply->run);
  run.first_facts_ = run.facts_;
  if (!exchanged || !destination) return run;

  exchanged->keep();
  const Result<pid_t> delivery = start_delivery_process(target, *exchanged, *destination, is_watched);
  if (!delivery) return Error{delivery.error().message + "; the run is on, and hotseam stop fetches it"};
  run.delivery_pid_ = *delivery;
  run.exchanged_ = UniqueFd(open(path_through(exchanged->fd()).c_str(), O_RDONLY | O_CLOEXEC));
  run.answer_ = replaced(run.answer_, quote(exchanged->path()), quote(destination->output_path()));
  return run;
}

bool RemoteRun::ask_whether_on() {
  const Result<AgentReply> reply = link_.send(kAwaitCommand);
  // A JVM that is stopped, or that is writing the output as it ends, gives no answer.
  if (!reply) return target_.process().status().has_value();
  if (reply->run.number == 0 || reply->run.number != facts_.number) return false;
  if (!target_.is_foreign()) facts_ = reply->run;
  return true;
}

bool RemoteRun::is_over(bool is_due) {
  // The agent writes twice a second.
  constexpr time_t kLongestSilence = 2;
  if (delivery_pid_ != 0) return is_over_ = flock(exchanged_.get(), LOCK_SH | LOCK_NB) == 0;
  struct stat status {};
  const bool is_silent =
      stat(facts_.recording_path.c_str(), &status) != 0 || time(nullptr) - status.st_mtime > kLongestSilence;
  return is_over_ = !target_.process().status() || ((is_due || is_silent) && !ask_whether_on());
}

// The agent has not made it if the JVM was killed, or if it could not run this program.
Status RemoteRun::ensure_output() {
  if (loops(options_)) {
    log::note("the loop's files are in " + quote(folder_of(facts_.output_path)));
    return kOk;
  }
  // A recording that was deleted during the run has been in the temporary folder, and may be back by now.
  if (!id_of(facts_.recording_path)) facts_ = first_facts_;
  Result<OpenRecording> opened = open_recording(facts_.recording_path);
  if (!opened) return opened.error();
  // The agent's converter has the JVM's environment, so our index or debuginfod servers may know more.
  const std::string finish_chunk = add_symbols(opened->file, false, options_.view);
  struct stat status {};
  if (finish_chunk.empty() && stat(facts_.output_path.c_str(), &status) == 0 && status.st_mtime >= started_at_) {
    repeat_caveats(opened->file, options_);
    log::note("wrote " + facts_.output_path);
    return kOk;
  }
  options_.file = facts_.output_path;
  const Result<Format> format = output_format(options_);
  if (!format) return format.error();
  return write_conversion(*opened, options_, *format, finish_chunk, true);
}

Result<int> RemoteRun::finish() {
  if (!is_over_ && !is_over(true)) {
    const Result<AgentReply> stopped = link_.send("stop");
    if (!stopped && !is_over(true)) return Error{"cannot stop the run: " + stopped.error().message};
  }
  if (!target_.process().status()) log::note("the JVM has ended");
  if (delivery_pid_ == 0) {
    if (const Status ensured = ensure_output(); !ensured) return ensured.error();
    return 0;
  }
  int status = 0;
  while (waitpid(delivery_pid_, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  return Error{"the process that writes the output was killed; the recording is the JVM's " +
               quote(facts_.recording_path)};
}

Result<std::string> stop_or_dump(const Target& target, AgentLink& link, const RequestedOptions& requested, bool stops) {
  const Error not_running{"not running; use hotseam start first"};
  const bool names_output = !requested.options.file.empty();
  const bool is_for_agent = agent_can_write(target, requested.options);
  if (names_output && is_for_agent) {
    if (const Status checked = check_output(target, requested.options); !checked) return checked.error();
  } else if (names_output) {
    if (const Result<Destination> opened = Destination::open(target, requested.options); !opened) return opened.error();
  }
  if (!link.is_loaded()) return not_running;
  const Result<AgentReply> status = link.send("status");
  if (!status) return status.error();
  const RunFacts& run = status->run;
  if (run.number == 0) return not_running;
  if (!is_exchange_file(run.recording_path) && (is_for_agent || !names_output)) {
    return leave_to_agent(target, link, run, requested, stops);
  }

  const UniqueFd recording = target.open_file(run.recording_path);
  if (!recording) return system_error("cannot read the JVM's recording " + quote(run.recording_path));
  const bool has_no_options = std::all_of(requested.given.begin(), requested.given.end(),
                                          [](const auto& option) { return option.name == "quiet"; });
  if (stops && has_no_options && has_delivery_process(recording))
    return stop_and_await_delivery(target, link, run, recording);
  return fetch(target, link, run, recording, requested, stops);
}

Result<std::string> status_of(AgentLink& link) {
  if (!link.is_loaded()) return std::string("not running; the agent is not loaded");
  const Result<AgentReply> reply = link.send("status");
  if (!reply) return reply.error();
  const bool is_exchanged = reply->run.number != 0 && is_exchange_file(reply->run.recording_path);
  return reply->text + (is_exchanged ? " in the JVM, to be fetched at the end" : "");
}

}  // namespace hotseam::cli
