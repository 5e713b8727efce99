// What the user asks for, from the agent's option string or from the command line's flags.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file_pattern.hpp"
#include "base/result.hpp"
#include "base/stack.hpp"
#include "log/config.hpp"
#include "options/clock_time.hpp"
#include "options/formats.hpp"
#include "options/trace.hpp"

namespace hotseam {

enum class CpuClock : uint8_t {
  best,        // perf_event where it is allowed, else CPU timers
  perf_event,  // perf_event, or refuse to start
  timer,
  cheapest,  // CPU timers, since perf_event makes each switch of threads dearer; but it still asks for stacks
};

// On the local clock. A part that is negative may be anything.
struct TimeOfDay {
  int hour = -1;
  int minute = -1;
  int second = -1;
};

struct SamplingOptions {
  RecordedEvents events{{kind_of(Event::cpu).default_interval, 0}};  // CPU time and deoptimizations
  bool tracks_frees = true;                                          // of native memory, even without `live`
  CpuClock clock = CpuClock::best;
  bool user_time_only = false;
  bool keeps_code = false;
  uint32_t max_depth = 2048;
  std::vector<Trace> traces;

  // The run ends after `timeout_ns` or at `timeout_at`. With neither, it ends with the JVM.
  uint64_t timeout_ns = 0;
  std::optional<TimeOfDay> timeout_at;
  // A new file begins every `loop_ns` or at `loop_at`. With neither, the run has one file.
  uint64_t loop_ns = 0;
  std::optional<TimeOfDay> loop_at;
  std::optional<uint32_t> keep;  // how many finished files of a loop stay; 0 for all
  uint64_t most_bytes = 0;       // these two bound a loop's files unless they are 0
  uint64_t longest_age_ns = 0;

  std::string push_url;  // empty: nothing is sent
  uint64_t spool_bytes = 256 * kMebibyte;
};

// The `event_option` for a `blame` with no event, which is of locks if the recording has those.
constexpr std::string_view kBlameAlone = "blame";

// How a recording is shown. None of this changes what is recorded.
struct ViewOptions {
  Event event = Event::cpu;
  std::string event_option;  // the value of event=, or empty if the recording is to tell
  bool picks_event = false;  // it was named for showing, and not for recording
  bool live = false;         // only allocations that were not freed
  bool threads = false;      // a root frame "[NAME tid=N]" for each thread
  bool total = false;        // nanoseconds in place of counts
  bool lines = false;
  bool simple = false;         // class names without their package
  bool signatures = false;     // Java methods with their signature
  bool annotate = false;       // _[0] interpreted, _[1] C1, _[j] C2, _[i] inlined
  bool marks_inlined = false;  // _[i] on native frames too, as collapsed input had it
  bool dotted = false;         // java.util.HashMap.put
  bool libraries = false;      // libjvm.so`function
  bool reverse = false;        // stacks from the leaf to the root
  bool inverted = false;       // a graph with its root at the other edge
  std::string title;
  bool tree = false;    // the text is a call tree
  std::string callers;  // the text is the callers and callees of the function that matches this
  uint32_t rows = 0;    // the lines that those two may take; 0 to fit the terminal
  uint32_t width = 0;   // of the terminal that shows them; 0 if none does
  bool idle = false;    // those two and the page show idle threads' wall-clock time from the start
  // Patterns for a whole frame name; * matches any text. A stack stays if it has a frame that is included (or
  // nothing is), a frame for each one that is required, and none that is excluded.
  std::vector<std::string> include;
  std::vector<std::string> require;
  std::vector<std::string> exclude;
  // These eight narrow the recording itself: its samples of all events, its deoptimizations and its pauses.
  uint64_t from_ns = 0;  // since it began
  uint64_t to_ns = UINT64_MAX;
  std::optional<ClockTime> from_clock;  // in place of those
  std::optional<ClockTime> to_clock;
  std::vector<std::string> thread_patterns;  // for a whole name or a tid
  std::vector<std::string> label_patterns;   // KEY=PATTERN; a sample must match them all
  std::vector<std::string> span_patterns;    // for the name of a span around the sample, with or without its package
  uint64_t latency_ns = 0;                   // how long that span must be
  std::string group_by;                      // the key of the label that each stack goes under
  // Where the page's source text comes from. It has none unless this says so.
  std::vector<std::string> sources;
  uint32_t columns = 0;  // how many counts a line of collapsed input has; 0 if the file is to tell
  // Where else debug files are looked for.
  std::vector<std::string> debug_dirs;
  bool uses_debuginfod = false;

  bool has_patterns() const { return !include.empty() || !require.empty() || !exclude.empty(); }
  bool wants_tree() const { return tree || !callers.empty(); }
  bool groups_by_compile_task() const { return group_by == "compiling"; }
};

struct Options {
  SamplingOptions sampling;
  ViewOptions view;
  std::string file;                         // empty: the default
  std::string folder;                       // what a relative path is relative to; empty for the working folder
  std::optional<Format> format;             // unset: by the file's ending
  uint64_t crash_wait_ns = 30'000'000'000;  // 0: no crash report
  bool quiet = false;
  xlog::Config xlog;
  std::vector<std::string> notes;  // about options that were accepted and have no effect
};

// The environment variables that pass options to every JVM.
inline constexpr std::array kJvmOptionsVariables{"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"};

// Parses "name,name=value,...". The value of xlog= runs to the next ",xlog=" or the end, commas included.
// Elsewhere a backslash makes plain text of the comma, the blank or the backslash after it.
Result<Options> parse_agent_options(std::string_view text);

// A value as it must be written there.
std::string escape_option_value(std::string_view value);

struct AgentCommand {
  enum class Action : uint8_t { start, stop, dump, status };

  Action action = Action::start;
  Options options;
};

// The same with an action among the options, which are applied on top of `base`. Only start takes those for sampling.
Result<AgentCommand> parse_agent_command(std::string_view text, Options base = {});

// The format that was asked for by name, else the one that the file's ending stands for. A device or a
// descriptor, such as /dev/stderr, gets the text summary.
Result<Format> output_format(const Options& options);

// The default output file, a pattern for expand_file_pattern.
std::string default_file(std::optional<Format> format);

// Where the recording of an output file goes: STEM.hsr beside it.
std::string recording_path_for(std::string_view output);

// The value of `source` that stands for the JVM's own src.zip.
constexpr std::string_view kJdkPlace = "jdk";

// A value of `source` that means the same in any working folder.
std::string absolute_source(std::string_view place);

// The flags that make `hotseam convert` show a recording as these options ask.
std::vector<std::string> view_flags(const Options& options);

}  // namespace hotseam
