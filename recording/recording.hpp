// A recording in memory. Tables refer to one another by index, and the reader has checked every index.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/checksum.hpp"
#include "base/machine_code.hpp"
#include "base/packed_table.hpp"
#include "base/shared_text.hpp"
#include "base/stack.hpp"
#include "recording/degradation.hpp"
#include "recording/format.hpp"
#include "recording/labels.hpp"
#include "recording/run_info.hpp"
#include "recording/site.hpp"
#include "recording/span.hpp"

namespace hotseam::recording {

struct Module {
  std::string path;      // "[vdso]" for the kernel's own
  std::string build_id;  // raw bytes; empty if the file has none
  uint64_t bias = 0;     // run-time address minus file address
  uint64_t start = 0;    // run-time range
  uint64_t end = 0;
};

// What its code is known by, in any process.
inline uint64_t key_of(const Module& module) {
  const std::string& name = module.build_id.empty() ? module.path : module.build_id;
  return crc32(name) * (uint64_t{1} << 32) + name.size();
}

// Names as the JVM holds them, in modified UTF-8.
struct Method {
  std::string class_name;  // java/util/HashMap
  std::string name;
  std::string signature;
  std::string source_file;  // empty if the class names none

  auto fields() const { return std::tie(class_name, name, signature, source_file); }
  bool operator==(const Method&) const = default;
};

// A thread that is renamed has one of these for each name.
struct Thread {
  uint32_t tid = 0;
  std::string name;

  auto fields() const { return std::tie(tid, name); }
  bool operator==(const Thread&) const = default;
};

constexpr uint32_t kNoSite = UINT32_MAX;

struct Sample {
  // Of an allocation, at the end. An object is unexamined until a collection has looked at it.
  enum class Life : uint8_t { untracked, live, freed, unexamined };

  uint64_t time_ns = 0;  // since the recording began
  uint32_t thread = 0;
  uint32_t count = 1;  // intervals that the sample stands for; never 0
  uint32_t stack = 0;
  WalkEnd end = WalkEnd::whole;
  Event event = Event::cpu;
  Life life = Life::untracked;
  uint64_t amount = 0;  // what the whole sample stands for, in the event's unit; 0 for CPU time, which goes by `count`
  uint32_t labels = 0;
  uint32_t span = kNoSpan;   // the innermost; for the holder of a lock, the waiter's
  uint64_t duration_ns = 0;  // the sample is spread evenly over so long a time, which ends at `time_ns`

  static constexpr std::tuple kMembers{&Sample::time_ns, &Sample::thread, &Sample::count,      &Sample::stack,
                                       &Sample::end,     &Sample::event,  &Sample::life,       &Sample::amount,
                                       &Sample::labels,  &Sample::span,   &Sample::duration_ns};
};
using Samples = PackedTable<Sample>;

// The page's numbers are doubles, which are exact up to here.
constexpr uint64_t kLargestTotal = uint64_t{1} << 53;

// A sample's count has 32 bits, so a larger one takes several samples.
inline void add_counted(Samples& samples, Sample sample, uint64_t count) {
  for (; count != 0; count -= sample.count) {
    sample.count = static_cast<uint32_t>(std::min<uint64_t>(count, UINT32_MAX));
    samples.push_back(sample);
  }
}

// Its sample has the time, and a count of 1. For a trap or a frame that has the thread and the stack, which ends in
// `site`; a routine one has no callers. For invalidated code it has the culprit's, or tid 0 and no stack.
struct Deopt {
  uint32_t sample = 0;
  DeoptKind kind = DeoptKind::trap;
  uint32_t site = 0;  // a Java site: where it happened, or the entry of invalidated code
  uint32_t compile_id = 0;
  Word reason = 0;  // a trap's reason, else the cause
  Word detail = 0;  // a trap's action, the class that was loaded or redefined, or empty
};

// Native frames that the agent could not walk, left for libunwind.
struct CopiedStack {
  uint32_t sample = 0;
  uint32_t outer_sites = 0;  // how many of the sample's sites lie between the root and these frames
  StackSnapshot start;
  std::vector<uint32_t> modules;  // those that were loaded
  std::string bytes;              // from start.copied_from
};

struct Crash {
  uint32_t sample = 0;  // holds the crashed thread's stack
  int32_t signal = 0;   // 0 if the JVM itself gave up; then the rest is 0 too
  int32_t code = 0;     // these two from siginfo_t
  uint64_t address = 0;
  uint64_t pc = 0;
  bool stack_starts_at_pc = false;  // and not at a return address
};

// One function at a native address.
struct SourceFrame {
  SharedText function;
  SharedText file;     // empty if not known
  uint32_t line = 0;   // 0: not known
  uint64_t start = 0;  // of a function with no name: its first file address, which stands for it

  auto fields() const { return std::tie(function, file, line, start); }
  bool operator==(const SourceFrame&) const = default;
};

// The JVM had the application stopped.
struct GcPause {
  uint64_t start_ns = 0;  // since the recording began
  uint64_t duration_ns = 0;
  uint64_t reaching_ns = 0;  // the first part of it, in which the JVM waited for threads to stop
  bool collects = true;      // false for any other operation
};

// What happened in a run. Its stacks are of numbers, which a Recording has sites for, and a Profile locations.
struct RunData {
  RunInfo run;
  std::vector<Module> modules;
  std::vector<Method> methods;
  StackTree stacks;
  std::vector<Thread> threads;
  Labels labels;
  Samples samples;
  std::vector<Span> spans;
  std::vector<SpanCounts> span_counts;
  std::vector<Deopt> deopts;
  std::vector<GcPause> gc_pauses;  // in order
  std::optional<Crash> crash;
  std::vector<Degradation> degradations;
  std::vector<MachineCode> code;

  // The thread's state, the class of the object or the lock, and so on. 0 if it has none.
  Word leaf_of(const Sample& sample) const {
    const Label* leaf = labels.find(sample.labels, labels.leaf_key(sample.event));
    return leaf != nullptr ? leaf->text : 0;
  }
  // The site of the method that a compiler thread was compiling, or kNoSite.
  uint32_t compile_task_of(const Sample& sample) const {
    const Label* task = labels.find(sample.labels, Labels::kCompiling);
    return task != nullptr ? static_cast<uint32_t>(task->number) : kNoSite;
  }
  // Any but those two and the virtual thread, which outputs show in ways of their own.
  bool is_other_label(const Label& label, Event event) const {
    return label.key != labels.leaf_key(event) && label.key != Labels::kCompiling &&
           label.key != Labels::kVirtualThread;
  }
  std::vector<Label> other_labels(uint32_t set, Event event) const {
    std::vector<Label> others = labels.all_of(set);
    std::erase_if(others, [&](const Label& label) { return !is_other_label(label, event); });
    return others;
  }
};

struct Recording : RunData {
  uint32_t format_version = kFormatVersion;  // of its file
  SiteTable sites;
  std::vector<CopiedStack> copied_stacks;  // empty once finished

  // Finishing fills this: (module, file address) to the functions there, innermost first, all but the last inlined.
  // An address that has no symbol has no entry.
  std::map<std::pair<uint32_t, uint64_t>, std::vector<SourceFrame>> symbols;
  bool finished = false;
  bool is_outline = false;  // see outline_of
};

}  // namespace hotseam::recording
