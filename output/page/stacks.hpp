// Writes the StackData of viewer/data.js.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/subtree.hpp"
#include "options/options.hpp"
#include "output/page/frames.hpp"
#include "profile/view.hpp"

namespace hotseam::output::page {

struct ThreadedStacks {
  StackTree tree;
  std::vector<uint32_t> leaves;  // by sample
};

// Writes the stacks of `samples`, under their threads if the options say so, and no other frame: a page says nothing
// about what was filtered out. Only the samples' `thread`, `stack` and `compile_task` count.
class StackEncoder {
 public:
  // `sources` may be null.
  StackEncoder(const View& view, const ViewSamples& samples, const ViewOptions& options,
               SourceTable* sources = nullptr);

  // By frame of the view: its number in the page, if it has one.
  const std::vector<uint32_t>& frame_numbers() const { return frames_.numbers(); }

  struct Links {
    Json json;
    PackedTable<uint32_t> of_samples;  // the number that each one's stack has in the page
  };
  // Each of these two is called once. They may run side by side.
  Links links();
  Json frames_json() { return frames_.json(); }

 private:
  uint32_t leaf_of(size_t sample) const { return threaded_ ? threaded_->leaves[sample] : samples_[sample].stack; }

  const ViewSamples& samples_;
  std::optional<ThreadedStacks> threaded_;
  NumberSet ends_{0};
  std::optional<Subtree> used_;
  FrameEncoder frames_;
};

}  // namespace hotseam::output::page
