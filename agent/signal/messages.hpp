// The messages in the ring. Each is one of these structs, followed by data of the sizes that it gives.
#pragma once

#include <array>
#include <cstdint>

#include "base/stack.hpp"
#include "hotspot/code/site_origin.hpp"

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
  invalidation_cause,
  freed,
  survived,
  round,
  gc_pause,
  kernel_site,  // a NativeSiteMessage, as KernelSites takes it
  span,
  span_counts,
};

// A sample. It is followed by, in this order:
// - `site_count` ids, from the leaf;
// - a StackCopy, if `has_copy`;
// - the virtual thread's name;
// - the details of its event: none for CPU time, a DeoptMessage, or else a MeasuredMessage;
// - its labels, each a LabelMessage.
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
  uint32_t labels_size = 0;
  uint64_t duration_ns = 0;  // it is spread evenly over so long a time, which ends at `time_ns`
};

// One label of a sample. It is followed by the key and the text.
struct LabelMessage {
  uint64_t number;
  uint32_t key_size, text_size;
};

// The details of a sample that has an amount. The rest of the details is the text that ends its stack, such as a class.
struct MeasuredMessage {
  uint64_t amount = 0;
  uint64_t key = 0;  // as for recording::Writer::measured; a message of type `freed` or `survived` is a list of keys
  uint64_t hidden_sites = 0;  // frames at the leaf that are the agent's or the JVM's, and are dropped
  uint64_t duration_ns = 0;   // it is spread over so long a time, which ends at the sample's
};

// The key in the MeasuredMessage of a running thread's wall-clock stack. A late one is from just after the kernel
// call in which the thread was seen. It stands only if no tick finds the thread in the kernel again soon.
enum class RunningStack : uint8_t { on_time, late, in_kernel };

// Intervals of wall-clock time. It is followed by the tids of the threads that were running in them, or of those that
// were not. The stacks come as wall-clock samples. With a count of 0, a sample is the stack of a thread that is not
// running, from then on. With any other count, it is the stack for the thread's earlier running intervals.
// A round of no intervals lists threads that fell asleep before they gave that stack, so their last one stands for it.
struct RoundMessage {
  uint64_t end_ns;  // CLOCK_MONOTONIC
  uint64_t duration_ns;
  uint32_t count;
  bool is_running;
  bool lacks_core;  // it was running only in that it was not blocked
};

// A span has ended. It is followed by a SpanSnapshot of that one alone.
struct SpanMessage {
  uint64_t duration_ns;
  uint64_t weight;  // this and `is_short` as in recording::Span
  bool is_short;
};

// It is followed by recording::BucketCounts.
struct SpanCountsMessage {
  uint64_t time_ns;  // CLOCK_MONOTONIC
  uint64_t longest_ns;
  uint64_t name;
};

struct PauseMessage {
  uint64_t start_ns;  // CLOCK_MONOTONIC
  uint64_t duration_ns;
  uint64_t reaching_ns = 0;  // this and `collects` as in recording::GcPause
  bool collects = true;
};

// The details of a deoptimization. It is followed by the reason, the detail and the frame's values for the log.
struct DeoptMessage {
  uint64_t site = 0;  // 0: the stack's leaf
  uint64_t mark = 0;  // for an invalidation with no reason yet: matches the later CauseMessage
  uint32_t compile_id = 0;
  DeoptKind kind = DeoptKind::trap;
  uint8_t reason_size = 0;
  uint16_t detail_size = 0;
  bool is_caller_of_last = false;  // its stack is left out: it is that of the thread's last frame, without the leaf
  bool caller_may_follow = false;
};

// What a thread was doing when it invalidated code. It is followed by the cause and the name of a class.
struct CauseMessage {
  uint64_t mark;  // tells this action from the thread's others
  uint32_t tid;
  uint32_t cause_size = 0;
};

// It is followed by `module_count` ids and `size` bytes of stack.
struct StackCopy {
  StackSnapshot start;
  uint32_t outer_sites;
  uint32_t module_count;
  uint64_t size;
};

// It is followed by the path and the build-id.
struct ModuleMessage {
  uint64_t id, bias, start, end;
  uint32_t path_size, build_id_size;
};

// It is followed by the class's name, the method's name, the signature and the source file.
struct MethodMessage {
  uint64_t id;
  std::array<uint32_t, 4> sizes;
};

struct NativeSiteMessage {
  uint64_t id, module, address;
};

// It is followed by SiteFrames.
struct JavaSiteMessage {
  uint64_t id;
  Tier tier;
  bool osr;
  hotspot::SiteOrigin origin{};
};

// It is followed by the name of the class of a dispatch stub's receiver, and the blob's name.
struct StubSiteMessage {
  uint64_t id, pc;
  uint64_t receiver_class = 0;
  uint64_t receiver_size = 0;
};

// Its stack follows, as a sample with a count of 0.
struct CrashMessage {
  int32_t signal = 0;
  int32_t code = 0;
  uint64_t address = 0;
  uint64_t pc = 0;
  bool stack_starts_at_pc = false;
};

enum class ThreadUpdate : uint32_t {
  started,       // a new thread has this tid; it comes with the name that it inherited
  inherited,     // the same for a thread that a scan found first, and that may have samples already
  kernel_name,   // at most 15 bytes, and often inherited
  vm_name,       // read from the JVM's memory
  java_started,  // this and `java_ended` come with the name from JVMTI
  java_ended,
  ended,
};

// It is followed by the name, if the update has one.
struct ThreadMessage {
  uint32_t tid;
  ThreadUpdate update;
};

}  // namespace hotseam::agent
