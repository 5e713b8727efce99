// Writes the StackData of viewer/data.js.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "options/options.hpp"
#include "output/page/frames.hpp"
#include "profile/view.hpp"

namespace hotseam::output::page {

// Writes the stacks of `samples`, under their threads if the view says so, and no other frame: a page says nothing
// about what was filtered out. Only the samples' `thread`, `stack` and `compile_task` count.
class StackEncoder {
 public:
  // `sources` may be null.
  StackEncoder(const View& view, const std::vector<ViewSample>& samples, const ViewOptions& options,
               SourceTable* sources = nullptr);

  // By sample: the number that its stack has in the page.
  std::vector<uint32_t> take_stack_numbers() { return std::move(leaves_); }
  // By frame of the view: its number in the page, for those that are compile tasks.
  std::vector<uint32_t> task_numbers() const { return frames_.numbers(); }

  struct Encoded {
    Json frames;
    Json links;
  };
  Encoded encode() &&;

 private:
  std::vector<uint32_t> leaves_;
  StackTree threaded_;
  const StackTree& tree_;
  std::vector<uint32_t> nodes_;  // in preorder
  FrameEncoder frames_;
};

}  // namespace hotseam::output::page
