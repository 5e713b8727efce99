// Writes the StackData of viewer/data.js.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "options/options.hpp"
#include "output/page/source_table.hpp"
#include "profile/view.hpp"

namespace hotseam::output::page {

struct EncodedStacks {
  Json frames;
  Json links;
  std::vector<uint32_t> of_sample;      // the number that each sample's stack has in the page
  std::vector<uint32_t> compile_tasks;  // by sample: the number of that frame, or kNoFrame
};

// Writes the stacks of `samples`, under their threads if the view says so, and no other frame: a page says nothing
// about what was filtered out. Only the samples' `thread` and `stack` count. `sources` may be null.
EncodedStacks encode_stacks(const View& view, const std::vector<ViewSample>& samples, const ViewOptions& options,
                            SourceTable* sources = nullptr);

}  // namespace hotseam::output::page
