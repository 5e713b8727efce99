// A recording in memory. Tables refer to one another by index, and the reader has checked every index.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/stack.hpp"

namespace hotseam::recording {

struct Module {
  std::string path;      // "[vdso]" for the kernel's own
  std::string build_id;  // raw bytes; empty if the file has none
  uint64_t bias = 0;     // run-time address minus file address
  uint64_t start = 0;    // run-time range
  uint64_t end = 0;
};

// Names as the JVM holds them, in modified UTF-8.
struct Method {
  std::string class_name;  // java/util/HashMap
  std::string name;
  std::string signature;
  std::string source_file;  // empty if the class names none
};

struct JavaFrame {
  uint32_t method = 0;
  int32_t bci = -1;   // -1: not known, or a native method
  uint32_t line = 0;  // 0: not known
};

// One physical frame.
struct Site {
  enum class Kind : uint8_t { native, java, stub };
  Kind kind = Kind::native;

  // native. The file address to look up: a return address has had 1 taken off already.
  uint32_t module = 0;
  uint64_t address = 0;

  // java. The innermost frame comes first, and all but the last are inlined.
  Tier tier = Tier::interpreted;
  bool osr = false;
  std::vector<JavaFrame> frames;

  // stub
  std::string name;
};

// Stacks form a tree. Node 0 is the empty stack, and a node's parent has a smaller index.
struct StackNode {
  uint32_t parent = 0;
  uint32_t site = 0;
};

// A thread that is renamed has one of these for each name.
struct Thread {
  uint32_t tid = 0;
  std::string name;
};

// Keys and their values.
using LabelSet = std::vector<std::pair<std::string, std::string>>;

// As `uname -m` spells it. The only one that version 2 ran on, too.
constexpr const char* kProcessor = "x86_64";

constexpr uint32_t kNoSite = UINT32_MAX;
constexpr uint32_t kNoWord = UINT32_MAX;

struct Sample {
  uint64_t time_ns = 0;  // since the recording began
  uint32_t thread = 0;
  uint32_t count = 1;  // intervals that the sample stands for
  uint32_t stack = 0;  // the leaf's node
  WalkEnd end = WalkEnd::whole;
  Event event = Event::cpu;
  // On a compiler thread: a Java site with one frame, which is the method being compiled, and the tier that it is for.
  uint32_t compiling = kNoSite;

  // These three for wall, alloc, lock, nativemem and perf.
  uint32_t label = kNoWord;  // the thread's state, the class of the object or the lock, or the allocating function
  uint64_t amount = 0;       // the nanoseconds, bytes or perf events that the whole sample stands for
  // Of an allocation, at the end. An object is unexamined until a collection has looked at it.
  enum class Life : uint8_t { untracked, live, freed, unexamined } life = Life::untracked;

  uint32_t virtual_thread_name = kNoWord;  // these two if one was mounted on `thread`
  uint64_t virtual_thread = 0;

  uint64_t duration_ns = 0;  // the sample is spread evenly over so long a time, which ends at `time_ns`
  uint32_t labels = 0;       // in `label_sets`
};

// Its sample has the time, and a count of 1. For a trap or a frame that has the thread and the stack, which ends in
// `site`; a routine one has no callers. For invalidated code it has the culprit's, or tid 0 and no stack.
struct Deopt {
  uint32_t sample = 0;
  DeoptKind kind = DeoptKind::trap;
  uint32_t site = 0;  // a Java site: where it happened, or the entry of invalidated code
  uint32_t compile_id = 0;
  // These are indexes in `words`.
  uint32_t reason = 0;  // a trap's reason, else the cause
  uint32_t detail = 0;  // a trap's action, the class that was loaded or redefined, or empty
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
  uint32_t sample = 0;  // holds the crashed thread's stack, and has a count of 0
  int32_t signal = 0;   // 0 if the JVM itself gave up; then the rest is 0 too
  int32_t code = 0;     // these two from siginfo_t
  uint64_t address = 0;
  uint64_t pc = 0;
  bool stack_starts_at_pc = false;  // and not at a return address
};

// One function at a native address.
struct SourceFrame {
  std::string function;
  std::string file;    // empty if not known
  uint32_t line = 0;   // 0: not known
  uint64_t start = 0;  // of a function with no name: its first file address, which stands for it
};

// The JVM had the application stopped.
struct GcPause {
  uint64_t start_ns = 0;  // since the recording began
  uint64_t duration_ns = 0;
  uint64_t reaching_ns = 0;  // the first part of it, in which the JVM waited for threads to stop
  bool collects = true;      // false for any other operation
};

// What keeps a profile from being complete or exact.
struct Degradation {
  std::string message;
  uint64_t count = 0;  // how often; 0 where that has no meaning
};

struct Recording {
  int64_t start_unix_ns = 0;
  uint32_t pid = 0;
  uint64_t interval_ns = 0;
  std::string processor = kProcessor;
  // "jvm", "java.home", "command", "clock" (what drives the samples, in words) and "hotseam" (the version).
  std::map<std::string, std::string> properties;

  uint64_t duration_ns = 0;
  uint64_t process_cpu_ns = 0;  // by the kernel's account, over the same time
  bool ended = false;           // the agent closed it; false after a kill

  std::vector<Module> modules;
  std::vector<Method> methods;
  std::vector<Site> sites;
  std::vector<StackNode> stacks{StackNode{}};
  std::vector<Thread> threads;
  std::vector<LabelSet> label_sets{LabelSet{}};  // the first is empty
  std::vector<Sample> samples;
  std::vector<CopiedStack> copied_stacks;  // empty once finished
  std::vector<Degradation> degradations;
  std::optional<Crash> crash;
  std::vector<Deopt> deopts;
  std::vector<GcPause> gc_pauses;  // in order
  std::vector<std::string> words;

  // Finishing fills this: (module, file address) to the functions there, innermost first, all but the last inlined.
  // An address that has no symbol has no entry.
  std::map<std::pair<uint32_t, uint64_t>, std::vector<SourceFrame>> symbols;
  bool finished = false;
};

}  // namespace hotseam::recording
