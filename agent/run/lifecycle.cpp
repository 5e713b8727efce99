#include "agent/run/lifecycle.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "agent/crash/crash_hooks.hpp"
#include "agent/files/shared_names.hpp"
#include "agent/run/java_api.hpp"
#include "agent/run/jvmti_events.hpp"
#include "agent/run/other_copy.hpp"
#include "agent/run/profiler.hpp"
#include "agent/support/run_catching.hpp"
#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "hotspot/layout/vm_flags.hpp"
#include "log/log.hpp"
#include "log/xlog.hpp"
#include "options/events.hpp"
#include "options/launch_folder.hpp"
#include "options/table.hpp"
#include "options/time_of_day.hpp"

namespace hotseam::agent {
namespace {

using Action = AgentCommand::Action;
using Run = std::shared_ptr<Profiler>;

class Lifecycle {
 public:
  // The latest run, for as long as it exists.
  Run latest_run() {
    const std::lock_guard lock(run_mutex_);
    return run_.lock();
  }
  void set_latest_run(const Run& run) {
    const std::lock_guard lock(run_mutex_);
    run_ = run;
  }

  // Held for the whole of a command, which may wait for the JVM. The end of the process does not take it.
  std::mutex command_mutex;
  RunFacts latest_start;

 private:
  std::mutex run_mutex_;
  std::weak_ptr<Profiler> run_;
};

// Never destroyed, since exit handlers use it and a command may come during the exit.
Lifecycle& g_lifecycle = *new Lifecycle;

void finish() {
  if (!g_agent->sampler.is_own_process() || g_agent->run_end.report_is_done) return;
  g_agent->sampler.process_is_ending = true;
  run_catching([] {
    if (const Run run = g_lifecycle.latest_run()) run->finish();
  });
}

void finish_start(Profiler& run, JNIEnv* jni, const Status& layout) {
  if (!layout) run.recorder().report({"no-thread-layout", {layout.error().message}});
  run.on_vm_ready(jni);
  send_all_names(jni);
}

void after_vm_init(JNIEnv* jni) {
  const std::lock_guard lock(g_lifecycle.command_mutex);
  const Status layout = load_thread_layout(jni);
  if (const Run run = g_lifecycle.latest_run()) finish_start(*run, jni, layout);
}

void before_vm_death(JNIEnv* jni) {
  run_catching([&] { send_all_names(jni); });
  finish();
}

Status initialize_once(JavaVM* vm) {
  if (g_agent != nullptr) return kOk;
  if (Status claimed = claim_process(); !claimed) return claimed;
  const Result<AgentState*> agent = AgentState::create(vm);
  if (!agent) return agent.error();
  g_agent = *agent;
  g_agent->on_vm_init = after_vm_init;
  g_agent->on_vm_death = before_vm_death;
  install_exit_hooks(g_agent->address_in_libjvm(), g_agent->run_end, finish);
  // Native code that calls exit bypasses the JVM's shutdown.
  std::atexit(finish);
  return subscribe();
}

// Without DebugNonSafepoints, compiled code has debug information only at safepoints, and samples are attributed to the
// next of those. The flag stays on after a run, for the next one.
void ask_for_precise_debug_information(Recorder& recorder, bool vm_is_live) {
  const std::optional<hotspot::BoolFlag> flag = hotspot::find_bool_flag(g_agent->sampler.vm, "DebugNonSafepoints");
  if (flag && flag->is_default && !std::exchange(*flag->value, true)) g_agent->has_code_with_coarse_lines = vm_is_live;
  if (!flag || !*flag->value) {
    recorder.report({"debug-info-off"});
  } else if (g_agent->has_code_with_coarse_lines) {
    recorder.report({"compiled-before-attach"});
  }
}

RunFacts facts_of(const Profiler& run, uint64_t number) {
  const Conversion conversion = run.conversion();
  return {number, conversion.recording_path, conversion.output_path, view_flags(conversion.options)};
}

// Fixes what relative paths mean, as the application may change its folder.
Options with_absolute_paths(Options options) {
  options.folder = absolute_path(options.folder);
  note_temporary_parent(options.folder);
  for (xlog::OutputSpec& log : options.xlog.outputs) {
    if (log.kind == xlog::OutputSpec::Kind::file) log.file = absolute_pattern(log.file, options.folder);
  }
  return options;
}

// `jni` is null at launch.
Result<Run> start_run(JavaVM* vm, JNIEnv* jni, const Options& options) {
  const bool is_live = jni != nullptr;
  if (const Status moved = initialize_once(vm); !moved) return moved.error();
  // Before the first sample, whose walk needs it.
  const Status layout = is_live ? load_thread_layout(jni) : kOk;
  log::set_quiet(options.quiet);
  Result<Run> started = Error{"out of memory"};
  run_catching([&] { started = Profiler::start(*g_agent, options, !is_live); });
  if (!started) {
    run_catching([&] { HOTSEAM_XLOG(error, "hotseam", started.error().message); });
    xlog::stop();
    return started;
  }
  Profiler& run = **started;
  g_lifecycle.set_latest_run(*started);
  g_lifecycle.latest_start = facts_of(run, g_lifecycle.latest_start.number + 1);
  enable_naming_events(is_live);
  ask_for_precise_debug_information(run.recorder(), is_live);
  if (options.crash_wait_ns != 0 && !install_crash_hooks()) run.recorder().report({"no-crash-hook"});
  run.start_sources(is_live);
  if (!is_live) return started;
  finish_start(run, jni, layout);
  link_loaded_apis(g_agent->jvmti, jni);
  return started;
}

std::string age_of(Profiler& run) {
  const uint64_t tenths = run.recorder().elapsed_ns() / (kSecond / 10);
  return std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + " s";
}

std::string task_of(const Profiler& run) {
  const Conversion conversion = run.conversion();
  const SamplingOptions& sampling = conversion.options.sampling;
  return describe_sampling(sampling) +
         (sampling.timeout_ns != 0 ? " for " + format_duration(sampling.timeout_ns) : "") +
         (sampling.timeout_at ? " until " + format_time_of_day(*sampling.timeout_at) : "") + " into " +
         quote(conversion.output_path) +
         (sampling.loop_ns != 0 ? ", with a new file every " + format_duration(sampling.loop_ns) : "") +
         (sampling.loop_at ? ", with a new file at " + format_time_of_day(*sampling.loop_at) : "");
}

Result<std::string> start(JavaVM* vm, JNIEnv* jni, const Options& options) {
  const Run latest = g_lifecycle.latest_run();
  if (latest && latest->is_recording()) return Error{"already running, " + task_of(*latest) + "; send 'stop' first"};
  if (const Result<std::string> path = OutputFiles::output_path_for(options); !path) return path.error();
  if (latest && !latest->await_release()) return Error{"the last run has not ended yet; try again later"};
  if (g_agent != nullptr && g_agent->sampler.process_is_ending) return Error{"the JVM is ending"};
  const Result<Run> run = start_run(vm, jni, with_absolute_paths(options));
  if (!run) return run.error();
  return "started, " + task_of(**run);
}

// The run's conversion, changed by the options of a stop or a dump.
Result<Conversion> conversion_for(const Profiler& run, const Options& given, std::string_view option_text) {
  Conversion conversion = run.conversion();
  if (!given.file.empty()) conversion.options.format.reset();
  Result<AgentCommand> merged = parse_agent_command(option_text, conversion.options);
  if (!merged) return merged.error();
  if (const Status recorded = check_view_is_recorded(merged->options); !recorded) return recorded.error();
  conversion.options = std::move(merged->options);
  // The default name takes its ending from the format, so a new format changes it.
  if (given.file.empty() && (!given.format || !conversion.options.file.empty())) {
    const Result<std::string> name = OutputFiles::output_name_for(conversion.options);
    if (!name) return name.error();
    return conversion;
  }
  // The name was typed now, so it starts from the JVM's present folder.
  if (!given.file.empty()) conversion.options.folder.clear();
  const Result<std::string> path = OutputFiles::output_path_for(conversion.options);
  if (!path) return path.error();
  conversion.output_path = *path;
  conversion.names_output = true;
  return conversion;
}

Result<std::string> stop_or_dump(JNIEnv* jni, const AgentCommand& command, std::string_view option_text) {
  const Run run = g_lifecycle.latest_run();
  if (!run || !run->is_recording()) return Error{"not running; send 'start' first"};
  const Result<Conversion> wanted = conversion_for(*run, command.options, option_text);
  if (!wanted) return wanted.error();
  for (const std::string& note : command.options.notes) log::note(note);
  send_all_names(jni);
  const std::string age = age_of(*run);
  if (command.action == Action::dump) {
    const Result<Conversion> dumped = run->dump(*wanted);
    if (!dumped) return dumped.error();
    const std::string part = is_loop(wanted->options) ? "this period so far is" : "the first " + age + " are";
    return "still running; " + part + " in " + quote(dumped->output_path);
  }
  const Result<Conversion> done = run->stop(*wanted);
  disable_naming_events();
  if (!done) return done.error();
  const bool is_apart = done->recording_path != done->output_path;
  return "stopped after " + age + "; the profile is " + quote(done->output_path) +
         (is_apart ? ", the recording " + quote(done->recording_path) : "");
}

std::string status() {
  const Run run = g_lifecycle.latest_run();
  return run && run->is_recording() ? "running for " + age_of(*run) + ", " + task_of(*run) : "not running";
}

// jcmd passes on an argument with no quotation marks only up to its first '='.
bool seems_cut_by_jcmd(std::string_view text) {
  const std::string_view last = text.substr(text.rfind(',') + 1);
  return text.find('=') == std::string_view::npos &&
         std::any_of(option_table().begin(), option_table().end(),
                     [&](const OptionSpec& spec) { return spec.name == last && !spec.value.empty(); });
}

}  // namespace

Status launch(JavaVM* vm, std::string_view option_text) {
  // `hotseam run` puts options that are too long for JAVA_TOOL_OPTIONS into a variable of their own.
  if (option_text.starts_with("@HOTSEAM_OPTIONS_")) {
    const std::string name(option_text.substr(1));
    const char* text = std::getenv(name.c_str());
    if (text == nullptr) return Error{"the variable " + name + " was not passed on to this JVM"};
    option_text = text;
  }
  const uint64_t started_unix_ns = take_launch_time(option_text);
  const std::string folder = take_launch_folder(option_text);
  Result<Options> options = parse_agent_options(option_text);
  if (!options) return options.error();
  if (const Result<std::string> name = OutputFiles::output_name_for(*options); !name) return name.error();
  // As -Xlog:help does.
  if (options->xlog.wants_help) _exit(write_all(STDOUT_FILENO, xlog::help()) ? 0 : 1);
  const std::lock_guard lock(g_lifecycle.command_mutex);
  if (g_agent != nullptr || !check_no_other_copy()) {
    log::warning("the agent is named twice, perhaps once in JAVA_TOOL_OPTIONS; only the first one's options count");
    return kOk;
  }
  options->folder = folder;
  *options = with_absolute_paths(std::move(*options));
  const std::vector<UniqueFd> folder_locks = choose_free_names(*options, started_unix_ns);
  const Result<Run> run = start_run(vm, nullptr, *options);
  return run ? Status(kOk) : run.error();
}

Result<std::string> execute(JavaVM* vm, std::string_view option_text) {
  const Result<AgentCommand> command = parse_agent_command(option_text);
  if (!command && seems_cut_by_jcmd(option_text)) {
    return Error{command.error().message +
                 R"(. jcmd drops all from the first '=' on, unless it gets quotation marks: '"start,file=x.html"')"};
  }
  if (!command) return command.error();
  if (command->options.xlog.wants_help) return std::string(trim(xlog::help()));
  JNIEnv* jni = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jni), JNI_VERSION_1_6) != JNI_OK) {
    return Error{"the JVM does not know the thread that gave the command"};
  }

  const std::lock_guard lock(g_lifecycle.command_mutex);
  if (const Status alone = g_agent != nullptr ? kOk : check_no_other_copy(); !alone) return alone.error();
  if (command->action == Action::status) return status();
  Result<std::string> answer =
      command->action == Action::start ? start(vm, jni, command->options) : stop_or_dump(jni, *command, option_text);
  if (answer && command->options.quiet) answer->clear();
  return answer;
}

RunFacts current_run() {
  const std::lock_guard lock(g_lifecycle.command_mutex);
  const Run run = g_lifecycle.latest_run();
  if (run && run->is_recording()) return facts_of(*run, g_lifecycle.latest_start.number);
  // A short run may be over before its start is answered.
  return {0, g_lifecycle.latest_start.recording_path, g_lifecycle.latest_start.output_path};
}

void await_ending_run() {
  if (const Run run = g_lifecycle.latest_run(); run && !run->is_recording()) run->await_release();
}

}  // namespace hotseam::agent
