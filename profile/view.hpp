// One event of a profile, as stacks of source frames with its labels among them. Nothing is filtered, merged or
// spelled yet. All text is printable.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/stack.hpp"
#include "base/stack_tree.hpp"
#include "profile/measure.hpp"
#include "profile/profile.hpp"

namespace hotseam {

// Under `live`, the label of objects that no collection has looked at.
constexpr std::string_view kNotYetExamined = "[not yet examined]";

struct ViewThread {
  std::string name;
  uint32_t tid = 0;
  uint32_t frame = 0;       // "[NAME tid=N]", for the views that put it on the stack
  uint64_t virtual_id = 0;  // a virtual thread has this in place of a tid
  bool shares_tid = false;  // with an earlier one, which is mostly the same thread under another name

  // Those of which a program may have millions.
  bool is_one_of_many() const { return virtual_id != 0 || shares_tid; }
};

constexpr uint32_t kNoFrame = UINT32_MAX;

struct ViewSample {
  uint64_t time_ns = 0;
  uint32_t thread = 0;
  uint32_t stack = 0;                // never the empty one
  uint64_t count = 0;                // of what the view's measure counts
  uint32_t origin = 0;               // in the profile's samples
  uint32_t compile_task = kNoFrame;  // the frame that says what the JIT was compiling
  // `count` is spread evenly over so long a time, which ends at `time_ns` and is never longer than that.
  uint64_t duration_ns = 0;

  static constexpr std::tuple kMembers{&ViewSample::time_ns,    &ViewSample::thread, &ViewSample::stack,
                                       &ViewSample::count,      &ViewSample::origin, &ViewSample::compile_task,
                                       &ViewSample::duration_ns};
};
using ViewSamples = PackedTable<ViewSample>;

struct View : FrameTables {
  Measure measure;
  StackTree stacks;  // of frames; one that is not whole begins with its marker
  std::vector<ViewThread> threads;
  ViewSamples samples;

  uint32_t add_thread_frame(std::string name);

  const Frame& top_frame(uint32_t stack) const { return frames[stacks.key(stack)]; }
  // The frame that a stack counts for as self: its innermost that is no label.
  uint32_t self_frame(uint32_t stack) const {
    while (top_frame(stack).kind == FrameKind::label && stacks.parent(stack) != StackTree::kRoot)
      stack = stacks.parent(stack);
    return stacks.key(stack);
  }
};

// The options say which samples there are (`event`, `live`), what they weigh (`total`, with the format), what they
// stand under (`by`) and whether a virtual thread stands in for its carrier (`threads`).
// A compile task is also a frame of its stack, except in pictures and trees, where it would cut the JIT into slivers.
// Those have it on request, and the page adds it by itself.
View build_view(const Profile& profile, const ViewOptions& options, Format format = Format::text,
                uint64_t since_ns = 0);

// Fails if the run lacks what the options ask for. The error completes the sentence "FILE ...".
Status check_view(const recording::RunData& data, const ViewOptions& options);

// The frame that an event's leaf label shows as.
Function leaf_function(Event event, const std::string& text);

}  // namespace hotseam
