#include "crash/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "options/events.hpp"
#include "base/text.hpp"
#include "crash/stack.hpp"
#include "output/words/deopts.hpp"
#include "profile/events.hpp"
#include "base/figures.hpp"
#include "profile/names.hpp"
#include "output/render.hpp"
#include "output/text/summary.hpp"

namespace hotseam::output {
namespace {

using recording::Recording;

std::string heading(std::string_view title) {
  return fmt::format("\n---------------  {}  ---------------\n\n", title);
}

// The comment lines between the banner and the version: the check that failed, and its message.
std::string reason_in_log(std::string_view log) {
  std::string reason;
  for (const std::string_view line : split(log, '\n')) {
    if (line.starts_with("# JRE version") || line.starts_with("# Possible reasons") || line.starts_with("---")) break;
    const std::string_view text = trim(line.substr(std::min<size_t>(line.size(), 1)));
    const bool says_nothing_new = text.empty() || text.starts_with("A fatal error has been") || text.starts_with("SIG");
    if (line.starts_with('#') && !says_nothing_new) {
      reason += "#  " + printable(text) + "\n";
    }
  }
  return reason;
}

std::string describe_signal(const recording::Crash& crash) {
  if (crash.signal == 0) return "";
  const char* name = sigabbrev_np(crash.signal);
  std::string text =
      fmt::format("#  SIG{} at pc 0x{:x}", name != nullptr ? name : std::to_string(crash.signal), crash.pc);
  const bool has_address =
      (crash.signal == SIGSEGV || crash.signal == SIGBUS) && crash.code > 0 && crash.code != SI_KERNEL;
  if (has_address && !crash.stack_starts_at_pc) {
    text += ", where there is no code: the first frame below called through a bad pointer";
  } else if (has_address) {
    text += fmt::format(", touching address 0x{:x}", crash.address);
  }
  return text + "\n";
}

std::string header(const Recording& recording, const CrashContext& context) {
  const recording::Sample& crashed = recording.samples[recording.crash->sample];
  const recording::Thread& thread = recording.threads[crashed.thread];
  return fmt::format("#\n# hotseam crash report\n#\n{}{}#\n", describe_signal(*recording.crash),
                     reason_in_log(context.log_start)) +
         fmt::format("# Thread:   \"{}\" tid={}, {} after profiling began\n", printable(thread.name), thread.tid,
                     format_time(crashed.time_ns)) +
         fmt::format("# Process:  {} pid={}, {}\n", property(recording, "command"), recording.pid,
                     property(recording, "jvm")) +
         fmt::format("# JVM log:  {}\n", context.log_path.empty() ? "none was found" : printable(context.log_path)) +
         fmt::format("# Profile:  {}\n#\n", printable(context.output_path));
}

// "inner <- outer": the innermost frame, and the Java code that led there.
std::string describe_stack(const Profile& profile, uint32_t stack) {
  const ViewOptions view{.lines = true};
  std::string text = frame_label(profile, profile.top_frame(stack), view);
  for (uint32_t node = stack; node != StackTree::kRoot; node = profile.stacks.parent(node)) {
    const Frame& frame = profile.top_frame(node);
    if (profile.functions[frame.function].language != Function::Language::java || frame.line == 0) continue;
    return node == stack ? text : text + " <- " + frame_label(profile, frame, view);
  }
  return text;
}

std::string last_samples_of_crashed_thread(const Profile& profile, const recording::Sample& crashed) {
  constexpr size_t kRows = 10;
  std::vector<std::string> rows;
  for (auto sample = profile.samples.rbegin(); sample != profile.samples.rend() && rows.size() < kRows; ++sample) {
    if (sample->thread != crashed.thread || sample->time_ns > crashed.time_ns) continue;
    rows.push_back(fmt::format("  {:>10}  {}\n", "-" + format_time(crashed.time_ns - sample->time_ns),
                               describe_stack(profile, sample->stack)));
  }
  std::string text = "\nThe crashed thread's last samples\n";
  for (auto row = rows.rbegin(); row != rows.rend(); ++row) text += *row;
  return rows.empty() ? text + "  none\n" : text;
}

// CPU samples tell best what a process was doing, and any others are better than none.
Event event_of_last_moments(const Recording& recording) {
  const std::string events = property(recording, "events");
  const std::string_view first = std::string_view(events).substr(0, events.find(','));
  return first.empty() ? Event::cpu : event_named(first).value_or(Event::perf);
}

std::string last_moments(const Recording& recording) {
  const recording::Sample& crashed = recording.samples[recording.crash->sample];
  const Event event = event_of_last_moments(recording);
  const Profile profile = build_profile(recording, event, crashed.time_ns - std::min(crashed.time_ns, kLastMomentsNs));
  const Selection selection = select_samples(profile, {});
  const std::string amount = profile.measure.format_amount(profile.measure.amount(selection.count, true));
  const std::string what = event == Event::cpu
                               ? fmt::format("{} samples, {} of CPU time", format_count(selection.count), amount)
                               : fmt::format("CPU time was not sampled. {}: {}", profile.measure.title, amount);
  const Overview overview{.title = fmt::format("{}, in the {} before the crash", what,
                                               format_time(std::min(crashed.time_ns, kLastMomentsNs)))};
  return write_summary(profile, selection, {}, overview, 10) + last_samples_of_crashed_thread(profile, crashed);
}

}  // namespace

bool is_in_crash_report(const Recording& recording, const recording::Sample& sample) {
  // The crash's own sample passes for one of CPU time.
  return sample.time_ns + kLastMomentsNs >= recording.samples[recording.crash->sample].time_ns &&
         (sample.event == Event::cpu || sample.event == event_of_last_moments(recording));
}

std::string write_crash_report(const Recording& recording, const CrashContext& context) {
  std::string report = header(recording, context);
  report +=
      heading("Stack") + "(J=compiled or native Java method, j=interpreted, v=stub, V=JVM, C=other native code)\n";
  report += write_crash_stack(recording);
  report += heading("Binaries: build-id, address, path") + write_crash_binaries(recording);
  report += heading("Last seconds") + last_moments(recording);
  report += heading("Latest deoptimizations") +
            deopt::write_latest(recording, recording.samples[recording.crash->sample].time_ns);

  const std::vector<std::string> all_caveats = caveats_of_all(recording);
  if (!all_caveats.empty()) report += heading("Caveats");
  for (const std::string& caveat : all_caveats) report += "  - " + caveat + "\n";

  report += heading("Time taken");
  for (const symbols::TimedStep& step : context.steps) {
    report += fmt::format("  {:>9.1f} ms  {}\n", static_cast<double>(step.nanoseconds) / 1e6, printable(step.name));
  }
  return report + "\nEND.\n";
}

}  // namespace hotseam::output
