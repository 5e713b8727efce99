// A JFR file's events, as java/hotseam/jfr/JfrExport.java hands them over.
//
// Each of its records is a tag and then unsigned LEB128s. Those of one tag are numbered from 1, and 0 refers to none.
//   0 text    size, bytes
//   1 method  class, name, descriptor
//   2 stack   is_truncated, n, and from the innermost n times: method, type, line, bci + 1
//   3 thread  id, name, is_virtual
//   4 event   type, end, duration, thread, stack, its fields
//   5 type    id, name
//   6 end     the last time, the reader's failure
#pragma once

#include <map>

#include "base/result.hpp"
#include "recording/recording.hpp"

namespace hotseam::input {

enum class JfrKind : uint8_t {
  setting,
  jvm,
  execution,
  cpu_time,
  cpu_time_lost,
  wall,
  new_tlab,
  outside_tlab,
  allocation_sample,
  live_object,
  monitor,
  park,
  malloc,
  free,
  native_lock,
  deopt,
  pause,
  method_trace,
  span,
  left_out,
};

struct JfrType {
  JfrKind kind;
  std::string_view name;
  std::string_view fields;  // separated by blanks; a text's name ends in $, and a method's in ()
};

inline constexpr auto kJfrTypes = std::to_array<JfrType>({
    {JfrKind::setting, "jdk.ActiveSetting", "id name$ value$"},
    {JfrKind::jvm, "jdk.JVMInformation", "jvmVersion$ javaArguments$ pid"},
    {JfrKind::execution, "jdk.ExecutionSample", "state$"},
    {JfrKind::cpu_time, "jdk.CPUTimeSample", "samplingPeriod"},
    {JfrKind::cpu_time_lost, "jdk.CPUTimeSamplesLost", "lostSamples"},
    {JfrKind::wall, "profiler.WallClockSample", "state$ samples timeSpan"},
    {JfrKind::new_tlab, "jdk.ObjectAllocationInNewTLAB", "objectClass$ tlabSize"},
    {JfrKind::outside_tlab, "jdk.ObjectAllocationOutsideTLAB", "objectClass$ allocationSize"},
    {JfrKind::allocation_sample, "jdk.ObjectAllocationSample", "objectClass$ weight"},
    {JfrKind::live_object, "profiler.LiveObject", "objectClass$ allocationTime"},
    {JfrKind::monitor, "jdk.JavaMonitorEnter", "monitorClass$"},
    {JfrKind::park, "jdk.ThreadPark", "parkedClass$"},
    {JfrKind::malloc, "profiler.Malloc", "address size"},
    {JfrKind::free, "profiler.Free", "address"},
    {JfrKind::native_lock, "profiler.NativeLock", ""},
    {JfrKind::deopt, "jdk.Deoptimization", "method() lineNumber compileId reason$ action$"},
    {JfrKind::pause, "jdk.GCPhasePause", ""},
    {JfrKind::method_trace, "jdk.MethodTrace", "method()"},
    {JfrKind::span, "profiler.Span", "tag$"},
    // A reader might look for these in a view, so they are counted.
    {JfrKind::left_out, "jdk.NativeMethodSample", ""},
    {JfrKind::left_out, "jdk.OldObjectSample", ""},
    {JfrKind::left_out, "hotseam.WallClockSample", ""},
    {JfrKind::left_out, "hotseam.LiveObject", ""},
    {JfrKind::left_out, "hotseam.NativeAllocation", ""},
    {JfrKind::left_out, "hotseam.TimeSample", ""},
    {JfrKind::left_out, "hotseam.PerfEventSample", ""},
    {JfrKind::left_out, "hotseam.Span", ""},
    {JfrKind::left_out, "hotseam.DeoptimizationWithoutTrap", ""},
});

struct JfrEvent {
  uint64_t end_unix_ns = 0;
  uint64_t duration_ns = 0;
  uint32_t type = 0;
  uint32_t thread = 0;
  uint32_t stack = 0;
  std::array<uint64_t, 5> fields{};  // a text is an index into `texts`, and a method into those of `frames`

  JfrKind kind() const { return kJfrTypes[type].kind; }
};

// Every number in it has been checked, and the first entry of each table stands for none.
struct JfrEvents {
  struct Stack {
    uint32_t node = 0;
    bool is_truncated = false;
  };
  struct Thread {
    uint64_t id = 0;
    uint32_t name = 0;
    bool is_virtual = false;
  };

  recording::Recording frames;  // only its methods, modules, sites, symbols and stacks
  bool has_native_frames = false;
  std::vector<std::string> texts{""};
  std::vector<recording::Method> methods{{.name = "[unknown]"}};
  std::vector<Stack> stacks{{}};
  std::vector<Thread> threads{{}};
  std::vector<JfrEvent> events;                  // by their ends
  std::multimap<uint64_t, uint32_t> type_names;  // by id
  uint64_t last_unix_ns = 0;
  std::string failure;  // why the reader stopped early
};

bool is_jfr(std::string_view bytes);

// JfrExport's arguments for the types.
std::vector<std::string> wanted_jfr_types();

std::optional<JfrEvents> parse_jfr_events(std::string_view exported);

}  // namespace hotseam::input
