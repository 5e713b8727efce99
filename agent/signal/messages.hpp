// What goes through the ring. Each message is one of these heads, followed by the bytes that it counts.
#pragma once

#include <array>
#include <cstdint>

#include "base/stack.hpp"

namespace hotseam::agent {

enum class MessageType : uint32_t {
  sample = 1,
  module,
  method,
  native_site,
  java_site,
  stub_site,
  thread,
  crash,
  confession,
  freed,
  survived,
  round,
  gc_pause,
  kernel_site,  // a NativeSiteMessage, as KernelSites takes it
};

// Then `site_count` ids from the leaf, with `has_copy` a StackCopy, the virtual thread's name, and last the details
// of its event.
struct SampleMessage {
  uint64_t time_ns;  // CLOCK_MONOTONIC
  uint32_t tid;
  uint32_t count;
  uint32_t site_count;
  WalkEnd end;
  bool has_copy;
  uint64_t compiling = 0;  // the site of a compiler thread's task
  Event event = Event::cpu;
  uint32_t details_size = 0;
  uint64_t virtual_thread = 0;
  uint32_t virtual_name_size = 0;
  uint64_t duration_ns = 0;  // it is spread evenly over so long a time, which ends at `time_ns`
};

// The details of any other event but CPU time. Then, to the end, its label.
struct MeasuredMessage {
  uint64_t amount = 0;
  uint64_t key = 0;  // as for recording::Writer::measured; a message of type `freed` or `survived` is a list of keys
  uint64_t hidden_sites = 0;  // so many from the leaf are not the application's
  uint64_t duration_ns = 0;   // it is spread over so long a time, which ends at the sample's
};

// Intervals of wall-clock time. Then, to the end, the tids of threads that spent them running, or else standing still.
// A wall-clock sample with a count of 0 has the stack of a thread that stands still from then on. One with any other
// count has the stack for the intervals in which the thread has been running.
struct RoundMessage {
  uint64_t end_ns;  // CLOCK_MONOTONIC
  uint64_t duration_ns;
  uint32_t count;
  bool is_running;
};

struct PauseMessage {
  uint64_t start_ns;  // CLOCK_MONOTONIC
  uint64_t duration_ns;
  uint64_t reaching_ns = 0;  // these two as in the recording
  bool collects = true;
};

// A deoptimization's details. Then its reason, its detail and, to the end, its values for the log.
struct DeoptMessage {
  uint64_t site = 0;  // 0: the stack's leaf
  uint64_t mark = 0;  // for an invalidation with no reason yet: as in its culprit's confession
  uint32_t compile_id = 0;
  DeoptKind kind = DeoptKind::trap;
  uint8_t reason_size = 0;
  uint16_t detail_size = 0;
  bool is_caller_of_last = false;  // its stack is left out: it is that of the thread's last frame, without the leaf
  bool caller_may_follow = false;
};

// Says what a thread was doing when it invalidated code. Then the cause and, to the end, the name of a class.
struct ConfessionMessage {
  uint64_t mark;  // tells this deed from the thread's others
  uint32_t tid;
  uint32_t cause_size = 0;
};

// Then `module_count` ids and `size` bytes of stack.
struct StackCopy {
  StackSnapshot start;
  uint32_t outer_sites;
  uint32_t module_count;
  uint64_t size;
};

// Then the path and the build-id.
struct ModuleMessage {
  uint64_t id, bias, start, end;
  uint32_t path_size, build_id_size;
};

// Then the class's name, the method's, the signature and the source file.
struct MethodMessage {
  uint64_t id;
  std::array<uint32_t, 4> sizes;
};

struct NativeSiteMessage {
  uint64_t id, module, address;
};

// Then SiteFrames to the end.
struct JavaSiteMessage {
  uint64_t id;
  Tier tier;
  bool osr;
};

// Then the blob's name.
struct StubSiteMessage {
  uint64_t id, pc;
};

// Its stack follows, as a sample with a count of 0.
struct CrashMessage {
  int32_t signal = 0;
  int32_t code = 0;
  uint64_t address = 0;
  uint64_t pc = 0;
  bool stack_starts_at_pc = false;
};

enum class ThreadNews : uint32_t {
  started,       // whatever had this tid before was another thread; it comes with the inherited name
  kernel_name,   // at most 15 bytes, and often inherited
  vm_name,       // read from the JVM's memory
  java_started,  // the last two come with the name by JVMTI
  java_ended,
  ended,
};

// Then the name, if the news has one.
struct ThreadMessage {
  uint32_t tid;
  ThreadNews news;
};

}  // namespace hotseam::agent
