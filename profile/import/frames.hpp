// What the names in collapsed stacks tell about their frames.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>

#include "base/stack_tree.hpp"
#include "recording/recording.hpp"

namespace hotseam::input {

struct ThreadRoot {
  std::string_view name;
  uint64_t id = 0;
  bool is_virtual = false;
};

// "[NAME tid=N]" or "[NAME vthread=N]", with or without the name.
std::optional<ThreadRoot> parse_thread_root(std::string_view frame);

// Takes the outermost frame off a stack.
std::string_view take_frame(std::string_view& stack);

// Gives a recording its stacks, sites, methods and symbols. The text must outlive it.
class FrameImporter {
 public:
  // The node of "root;caller;leaf".
  uint32_t add_stack(std::string_view stack);

  // The number of frames held, which decides the memory used. Stacks with a common start share those frames.
  uint64_t distinct_frames() const { return distinct_frames_; }

  // Empty if all names are valid UTF-8.
  std::string_view first_name_not_in_utf8() const;

  // Classifies the frames. That needs the whole file, which shows whether Java frames are marked and if a JVM ran.
  void finish(recording::Recording& recording);

 private:
  struct Step {
    size_t end;  // in the text of the stack
    uint32_t node;
  };

  StackTree tree_;
  uint64_t distinct_frames_ = 0;
  std::vector<std::string_view> sites_;  // a frame and those that are inlined in it
  std::unordered_map<std::string_view, uint32_t> site_numbers_;
  std::string_view last_stack_;  // files are mostly sorted, so the next stack shares its start
  std::vector<Step> last_steps_;
};

}  // namespace hotseam::input
