// Collapsed stacks, as other tools and people write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "recording/recording.hpp"

namespace hotseam::input {

struct Imported {
  recording::Recording recording;
  // Where each line has two counts, as in a differential file, this has the first and `recording` the second.
  std::optional<recording::Recording> before;
};

// Whether the bytes start like a recording, even a damaged one.
bool is_recording(std::string_view bytes);

struct ImportSettings {
  bool is_cut_short = false;          // the last line may be incomplete
  uint32_t columns = 0;               // counts on each line; 0 to work it out from the text
  uint64_t most_frames = UINT64_MAX;  // the limit on distinct frames, for a gzipped file
};

// The counts become samples of CPU with no interval, and what was skipped is among the degradations, under `name`.
// An error completes the sentence "FILE ...".
Result<Imported> import_collapsed(std::string bytes, std::string_view name, const ImportSettings& settings = {});

}  // namespace hotseam::input
