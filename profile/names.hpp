// How frames are spelled.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/class_names.hpp"
#include "options/options.hpp"
#include "profile/view.hpp"

namespace hotseam {

// The function as `simple`, `dot`, `sig` and `lib` ask. It has no ; and no # at its start.
std::string function_name(const Function& function, const ViewOptions& options);

// "Worker_1" of "Worker 1", since readers of collapsed stacks take a number at the end for a count.
std::string with_number_joined(std::string label);

// "HashMap.java:12", or empty if the line is not known.
std::string source_position(const FrameTables& view, const Frame& frame);

// The function's name with what `lines` and `ann` add.
std::string frame_label(const FrameTables& view, const Frame& frame, const ViewOptions& options);

// A view merges the frames that read the same.
struct FrameSpellings {
  std::vector<std::string> texts;  // sorted
  std::vector<uint32_t> of_frame;
};
FrameSpellings label_frames(const View& view, const ViewOptions& options);

}  // namespace hotseam
