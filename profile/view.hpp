// What writers and analyses work on: a recording with its physical frames expanded into source frames. Nothing is
// filtered, merged or spelled yet. All text is printable.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/stack.hpp"
#include "profile/measure.hpp"
#include "base/stack_tree.hpp"
#include "recording/recording.hpp"

namespace hotseam::output {

enum class FrameKind : uint8_t {
  interpreted,
  c1,
  c2,
  java,  // of a tier that is not known
  inlined_java,
  native_method,
  native,
  inlined_native,
  jvm,
  inlined_jvm,
  stub,
  kernel,
  label,  // no code: what its caller was doing, or what befell it
  thread,
  marker,
};

struct KindName {
  std::string_view id;  // the viewer's style sheet has a colour for each
  std::string_view text;
};
// By FrameKind.
constexpr std::array<KindName, static_cast<size_t>(FrameKind::marker) + 1> kKindNames{{
    {"interpreted", "Java interpreted"},
    {"c1", "Java C1"},
    {"c2", "Java C2"},
    {"java", "Java"},
    {"inlined-java", "Java inlined"},
    {"native-method", "Java native method"},
    {"native", "native"},
    {"inlined-native", "native inlined"},
    {"jvm", "JVM"},
    {"inlined-jvm", "JVM inlined"},
    {"stub", "stub"},
    {"kernel", "kernel"},
    {"label", "label"},
    {"thread", "thread"},
    {"marker", "incomplete stack"},
}};

struct Function {
  enum class Language : uint8_t {
    java,
    native,
    compile_task,  // the Java method that a compiler is working on
    type,          // the class of an object or a lock, in `name`
    none,          // a stub, an address with no symbol, a label, a thread or a marker: `name` says it all
  };
  Language language = Language::none;
  std::string class_name;  // Java only: java/util/HashMap, with no run-specific number
  std::string name;        // put, or G1RemSet::scan_heap_roots
  std::string signature;   // a Java method's descriptor, or a native function's whole demangled name
  std::string library;     // libjvm.so; empty for Java code and stubs

  auto operator<=>(const Function&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm on <=>
};

Function java_function(const recording::Method& method);

struct Frame {
  uint32_t function = 0;
  FrameKind kind = FrameKind::marker;
  Tier tier = Tier::interpreted;  // Java only; an inlined frame has the tier of the code that holds it
  bool osr = false;
  uint32_t file = 0;  // 0: not known
  uint32_t line = 0;  // 0: not known

  auto operator<=>(const Frame&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm on <=>
};

// Under `live`, the label of objects that no collection has looked at.
constexpr std::string_view kNotYetExamined = "[not yet examined]";

struct Thread {
  std::string name;
  uint32_t tid = 0;
  uint32_t frame = 0;       // "[NAME tid=N]", for the views that put it on the stack
  uint64_t virtual_id = 0;  // a virtual thread has this in place of a tid
  bool shares_tid = false;  // with an earlier one, which is mostly the same thread under another name

  // Those of which a program may have millions.
  bool is_one_of_many() const { return virtual_id != 0 || shares_tid; }
};

struct Sample {
  uint64_t time_ns = 0;
  uint32_t thread = 0;
  uint32_t stack = 0;   // never the empty one
  uint64_t count = 0;   // of what the profile's measure counts
  uint32_t origin = 0;  // in the recording's samples
  // `count` is spread evenly over so long a time, which ends at `time_ns` and is never longer than that.
  uint64_t duration_ns = 0;
};

struct Profile {
  Measure measure;
  std::vector<Function> functions;
  std::vector<std::string> files;  // the first is empty
  std::vector<Frame> frames;
  StackTree stacks;  // of frames; one that is not whole begins with its marker
  std::vector<Thread> threads;
  std::vector<Sample> samples;

  uint32_t add_thread_frame(std::string name);

  const Frame& top_frame(uint32_t stack) const { return frames[stacks.key(stack)]; }
  // The frame that a stack counts for as self: its innermost that is no label.
  uint32_t self_frame(uint32_t stack) const {
    while (top_frame(stack).kind == FrameKind::label && stacks.parent(stack) != StackTree::kRoot)
      stack = stacks.parent(stack);
    return stacks.key(stack);
  }
};

// Of the samples of one event, from `since_ns` on.
Profile build_profile(const recording::Recording& recording, Event event, uint64_t since_ns = 0);

// The view says which samples there are (`event`, `live`), what they weigh (`total`, with the format) and whether a
// virtual thread stands in for its carrier (`threads`).
Profile build_profile(const recording::Recording& recording, const ViewOptions& view, Format format,
                      uint64_t since_ns = 0);

}  // namespace hotseam::output
