#include "crash/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "base/figures.hpp"
#include "base/text.hpp"
#include "crash/stack.hpp"
#include "output/text/summary.hpp"
#include "output/words/deopts.hpp"
#include "profile/names.hpp"

namespace hotseam::crash {
namespace {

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

std::string header(const Profile& profile, const CrashContext& context) {
  const Sample& crashed = profile.samples[profile.crash->sample];
  const recording::Thread& thread = profile.threads[crashed.thread];
  return fmt::format("#\n# hotseam crash report\n#\n{}{}#\n", describe_signal(*profile.crash),
                     reason_in_log(context.log_start)) +
         fmt::format("# Thread:   \"{}\" tid={}, {} after profiling began\n", printable(thread.name), thread.tid,
                     format_time(crashed.time_ns)) +
         fmt::format("# Process:  {} pid={}, {}\n", printable(profile.run.command), profile.run.pid,
                     printable(profile.run.jvm)) +
         fmt::format("# JVM log:  {}\n", context.log_path.empty() ? "none was found" : printable(context.log_path)) +
         fmt::format("# Profile:  {}\n#\n", printable(context.output_path));
}

// "inner <- outer": the innermost frame, and the Java code that led there.
std::string describe_stack(const View& view, uint32_t stack) {
  const ViewOptions options{.lines = true};
  std::string text = frame_label(view, view.top_frame(stack), options);
  for (uint32_t node = stack; node != StackTree::kRoot; node = view.stacks.parent(node)) {
    const Frame& frame = view.top_frame(node);
    if (view.functions[frame.function].language != Function::Language::java || frame.line == 0) continue;
    return node == stack ? text : text + " <- " + frame_label(view, frame, options);
  }
  return text;
}

std::string last_samples_of_crashed_thread(const View& view, const Sample& crashed) {
  constexpr size_t kRows = 10;
  std::vector<std::string> rows;
  for (size_t index = view.samples.size(); index-- > 0 && rows.size() < kRows;) {
    const ViewSample sample = view.samples[index];
    if (sample.thread != crashed.thread || sample.time_ns > crashed.time_ns) continue;
    rows.push_back(fmt::format("  {:>10}  {}\n", "-" + format_time(crashed.time_ns - sample.time_ns),
                               describe_stack(view, sample.stack)));
  }
  std::string text = "\nThe crashed thread's last samples\n";
  for (auto row = rows.rbegin(); row != rows.rend(); ++row) text += *row;
  return rows.empty() ? text + "  none\n" : text;
}

// Prefers CPU samples, which show best what the process was doing, and otherwise takes another event.
Event event_of_last_moments(const RunInfo& run) {
  const std::vector<Event> events = run.events.sampled();
  return events.empty() ? Event::cpu : events.front();
}

std::string last_moments(const Profile& profile) {
  const Sample& crashed = profile.samples[profile.crash->sample];
  const Event event = event_of_last_moments(profile.run);
  const View view =
      build_view(profile, {.event = event}, Format::text, crashed.time_ns - std::min(crashed.time_ns, kLastMomentsNs));
  const Selection selection = select_samples(view, {});
  const std::string amount = view.measure.format_amount(view.measure.amount(selection.count, true));
  const std::string what = event == Event::cpu
                               ? fmt::format("{} samples, {} of CPU time", format_count(selection.count), amount)
                               : fmt::format("CPU time was not sampled. {}: {}", view.measure.title, amount);
  const output::Overview overview{.title = fmt::format("{}, in the {} before the crash", what,
                                                       format_time(std::min(crashed.time_ns, kLastMomentsNs)))};
  return output::write_overview(overview) + output::write_tables(view, selection, {}, 10) +
         last_samples_of_crashed_thread(view, crashed);
}

}  // namespace

bool is_in_crash_report(const recording::RunData& profile, const Sample& sample) {
  return sample.time_ns + kLastMomentsNs >= profile.samples[profile.crash->sample].time_ns &&
         (sample.event == Event::crash || sample.event == event_of_last_moments(profile.run));
}

std::string write_crash_report(const Profile& profile, const CrashContext& context) {
  std::string report = header(profile, context);
  report +=
      heading("Stack") + "(J=compiled or native Java method, j=interpreted, v=stub, V=JVM, C=other native code)\n";
  report += write_crash_stack(profile);
  report += heading("Binaries: build-id, address, path") + write_crash_binaries(profile);
  report += heading("Last seconds") + last_moments(profile);
  report +=
      heading("Latest deoptimizations") + output::write_latest(profile, profile.samples[profile.crash->sample].time_ns);

  const std::vector<std::string> all_caveats = output::overview_of_all(summarize_all(profile)).caveats;
  if (!all_caveats.empty()) report += heading("Caveats");
  for (const std::string& caveat : all_caveats) report += "  - " + caveat + "\n";

  report += heading("Time taken");
  for (const symbols::TimedStep& step : context.steps) {
    report += fmt::format("  {:>9.1f} ms  {}\n", static_cast<double>(step.nanoseconds) / 1e6, printable(step.name));
  }
  return report + "\nEND.\n";
}

}  // namespace hotseam::crash
