// What is known about a run as a whole. A text that is not known is empty, and a number 0.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/event.hpp"
#include "base/int_codec.hpp"

namespace hotseam::recording {

// As `uname -m` spells it.
constexpr const char* kProcessor = HOTSEAM_PROCESSOR;

// The pid and the start of a file that the agent wrote.
using SourceId = std::pair<uint32_t, int64_t>;

// The time axis goes on at `offset_ns` with what happened at `unix_ns`.
struct ClockJump {
  uint64_t offset_ns = 0;
  int64_t unix_ns = 0;
};

struct RunInfo {
  int64_t start_unix_ns = 0;
  uint32_t pid = 0;
  std::string processor = kProcessor;
  std::string hotseam_version;
  std::string jvm;
  std::string java_home;
  std::string command;  // the main class or the jar

  RecordedEvents events;
  Event main_event = Event::cpu;
  bool has_pauses = false;
  bool has_jit_notes = false;
  bool has_tiers = true;
  bool keeps_code = false;    // the option asm
  std::string clock;          // what drove the samples, for people to read
  std::string kernel_frames;  // "on", or why there are none

  // The file keeps these three in a record of their own, since they change with each chunk.
  uint64_t duration_ns = 0;
  uint64_t process_cpu_ns = 0;  // by the kernel's account, over the same time
  bool ended = false;           // the agent closed it; false after a kill

  // After merging or narrowing.
  std::vector<SourceId> sources;
  std::vector<ClockJump> clock_jumps;    // where long gaps between the inputs were cut out, in order
  PerEvent<bool> has_mixed_intervals{};  // then only the amounts of its samples can be added up
  uint64_t compile_id_stride = 0;        // a compile id divided by this numbers its process
  // These four are only for people to read.
  std::string merged;
  std::string cpu_intervals;
  std::string filter;
  std::string before_filter;

  // The rest is not stored.
  bool is_running = false;          // the agent still holds its lock on the file
  std::string file_name;            // for messages
  std::string origin;               // how another tool's file was understood
  uint32_t decimals = 0;            // counts are in tenths, hundredths and so on
  bool has_demangled_names = true;  // else native names are to be shown as they were written
  // What the input's frames spelled out, so that collapsed stacks can do so again.
  bool spelled_threads = false;
  bool spelled_lines = false;

  uint64_t interval_ns() const { return events.interval(Event::cpu); }
  // Other tools' counts have neither a time nor a unit.
  bool has_times() const { return interval_ns() != 0; }
  std::vector<SourceId> source_ids() const;
  int64_t unix_ns_at(uint64_t offset_ns) const;
  // A time before the start gives 0, and one in a gap gives the end of the gap.
  uint64_t offset_ns_at(int64_t unix_ns) const;
};

void put_run_info(IntWriter& out, const RunInfo& run);
// Leaves alone what that record does not hold, but for the jumps of the clock, which follow it.
void get_run_info(IntReader& in, RunInfo& run);

}  // namespace hotseam::recording
