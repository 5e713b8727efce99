#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>
#include <memory>

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/convert/conversion.hpp"
#include "cli/convert/finishing.hpp"
#include "cli/flags/commands.hpp"
#include "crash/hs_err/lines.hpp"
#include "crash/hs_err/render.hpp"
#include "crash/report.hpp"
#include "log/log.hpp"

namespace hotseam::cli {
namespace {

struct PostmortemArguments {
  std::vector<Command::GivenOption> options;
  std::string recording;
  std::string pid;
  std::string error_file;
};

// HotSpot expands %p and %% and leaves any other % alone.
std::string expand_error_file(std::string_view pattern, const std::string& pid) {
  std::string path;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const std::string_view code = pattern.substr(i, 2);
    path += code == "%p" ? pid : std::string(1, pattern[i]);
    if (code == "%p" || code == "%%") ++i;
  }
  return path;
}

bool is_before(timespec time, timespec other) {
  return std::pair(time.tv_sec, time.tv_nsec) < std::pair(other.tv_sec, other.tv_nsec);
}

// The JVM tries -XX:ErrorFile, the working folder and /tmp. In a container every JVM has the same pid, so any of these
// may hold an earlier crash's log.
std::string find_log(const PostmortemArguments& arguments, int64_t not_before_unix_s) {
  const std::string name = "hs_err_pid" + arguments.pid + ".log";
  std::string newest;
  timespec newest_time{not_before_unix_s, 0};
  for (const std::string& path : {expand_error_file(arguments.error_file, arguments.pid), name, "/tmp/" + name}) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    if (!is_before(newest_time, status.st_mtim)) continue;
    newest = absolute_path(path);
    newest_time = status.st_mtim;
  }
  return newest;
}

std::string start_of(const std::string& path) {
  std::string start(8192, '\0');
  const UniqueFd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  start.resize(std::max<ssize_t>(read(fd.get(), start.data(), start.size()), 0));
  return start;
}

// In a container every JVM has the same pid, and so its report has the same name.
Status keep_earlier_report(const std::string& path, timespec crash_time) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return kOk;
  // Anybody can plant a link under this name in /tmp.
  if (!S_ISREG(status.st_mode)) return Error{quote(path) + " is not a regular file; remove it"};
  if (!is_before(status.st_mtim, crash_time)) return kOk;
  const Result<std::string> aside = set_aside(path, "earlier");
  if (!aside) return aside.error();
  log::warning("the report of an earlier crash is kept as " + quote(*aside));
  return kOk;
}

// Beside the JVM's log if that can be done, else beside the recording.
Status write_report(const PostmortemArguments& arguments, const std::string& log_path, std::string_view report,
                    timespec crash_time) {
  constexpr std::string_view kEnding = ".log";
  std::string beside_log = log_path.empty() ? absolute_path("hs_err_pid" + arguments.pid) : log_path;
  if (beside_log.ends_with(kEnding)) beside_log.resize(beside_log.size() - kEnding.size());
  beside_log += ".hotseam.log";

  Status written = kOk;
  for (const std::string& path :
       {beside_log, folder_of(arguments.recording) + "/" + std::string(base_name(beside_log))}) {
    written = keep_earlier_report(path, crash_time);
    if (written) written = replace_file(path, report);
    if (!written) continue;
    log::note("wrote " + path);
    break;
  }
  return written;
}

Status annotate_log(const PostmortemArguments& arguments, const ViewOptions& view, int64_t not_before_unix_s) {
  const std::string log_path = find_log(arguments, not_before_unix_s);
  if (log_path.empty())
    return Error{"process " + arguments.pid + " left no record of a crash; run this in the JVM's working folder"};
  const Result<std::string> bytes = read_file(log_path, hs_err::kMaxLogBytes);
  if (!bytes) return bytes.error();
  const Result<hs_err::Log> crash_log = hs_err::read_log(*bytes);
  if (!crash_log) return Error{quote(log_path) + " " + crash_log.error().message};
  const std::vector<hs_err::Annotation> annotations =
      hs_err::annotate(*crash_log, {.debug_folders = view.debug_dirs, .uses_debuginfod = view.uses_debuginfod});
  struct stat status {};
  stat(log_path.c_str(), &status);
  return write_report(arguments, log_path, hs_err::render_stacks(*crash_log, annotations), status.st_mtim);
}

// The report comes first and needs few symbols, in case the process is killed before the profile is done.
Status report(const PostmortemArguments& arguments, const ViewOptions& view, const recording::Recording& recording,
              Finisher& finisher, crash::CrashContext context) {
  constexpr int64_t kClockSlackS = 2;
  const uint64_t crash_ns =
      recording.crash ? recording.samples[recording.crash->sample].time_ns : recording.run.duration_ns;
  const auto not_before = static_cast<int64_t>((recording.run.start_unix_ns + crash_ns) / kSecond) - kClockSlackS;
  if (!recording.crash) return annotate_log(arguments, view, not_before);

  finisher.symbolize([&](const recording::Sample& sample) { return crash::is_in_crash_report(recording, sample); });
  context.steps.insert(context.steps.end(), finisher.steps().begin(), finisher.steps().end());
  context.log_path = find_log(arguments, not_before);
  context.log_start = start_of(context.log_path);
  const auto crashed_ns = std::div(recording.run.start_unix_ns + static_cast<int64_t>(crash_ns), int64_t{kSecond});
  return write_report(arguments, context.log_path, crash::write_crash_report(build_profile(recording), context),
                      {crashed_ns.quot, crashed_ns.rem});
}

Result<int> postmortem(const PostmortemArguments& arguments) {
  Result<Options> options = options_from(arguments.options, Purpose::show);
  if (!options) return options.error();
  if (const Result<uint64_t> pid = parse_number(arguments.pid, 1, INT_MAX); !pid) {
    return Error{"--pid needs the pid that the JVM had: " + pid.error().message};
  }
  crash::CrashContext context{.output_path = options->file};
  Result<OpenRecording> opened = Error{};
  if (!arguments.recording.empty()) {
    timed(context.steps, "reading the recording", [&] { opened = open_recording(arguments.recording); });
    if (!opened) log::warning(opened.error().message);
  }
  if (!opened) {
    const Status annotated = annotate_log(arguments, options->view, 0);
    if (!annotated) return annotated.error();
    return arguments.recording.empty() ? 0 : 1;
  }

  Finisher finisher(opened->file.recording, std::move(opened->file.finish), options->view);
  const Status reported = report(arguments, options->view, opened->file.recording, finisher, std::move(context));
  if (!reported) log::error(reported.error().message);
  const Result<Format> format = settle_output(*options, {arguments.recording});
  const Status written =
      format ? write_conversion(*opened, *options, *format, finisher.finish(), true) : format.error();
  if (!written) return written.error();
  return reported ? 0 : 1;
}

}  // namespace

Action define_postmortem(Command command) {
  const auto arguments = std::make_shared<PostmortemArguments>();
  command.add_operand("RECORDING", arguments->recording, "its .hsr file; with none, its log is annotated");
  command.add_value("--pid", arguments->pid, "PID", "the pid that it had");
  command.add_value("--error-file", arguments->error_file, "PATTERN", "its -XX:ErrorFile");
  command.add_table_options(OptionSpec::Use::output, arguments->options);
  return [arguments] { return postmortem(*arguments); };
}

}  // namespace hotseam::cli
