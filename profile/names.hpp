// How frames are spelled.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "options/options.hpp"
#include "profile/view.hpp"

namespace hotseam::output {

// "Foo$$Lambda" of "Foo$$Lambda$12/0x00007f1c", so that two runs give the same name.
std::string_view stable_class_name(std::string_view name);

// "byte[]" of "[B", and "java/lang/String" of that or of "Ljava/lang/String;", with no run-specific number.
std::string type_name(std::string_view name);

// The function as `simple`, `dot`, `sig` and `lib` ask. It has no ; and no # at its start.
std::string function_name(const Function& function, const ViewOptions& view);

// "Worker_1" of "Worker 1", since readers of collapsed stacks take a number at the end for a count.
std::string with_number_joined(std::string label);

// "HashMap.java:12", or empty if the line is not known.
std::string source_position(const Profile& profile, const Frame& frame);

// The function's name with what `lines` and `ann` add.
std::string frame_label(const Profile& profile, const Frame& frame, const ViewOptions& view);

// A view merges the frames that read the same.
struct Labels {
  std::vector<std::string> texts;  // sorted
  std::vector<uint32_t> of_frame;
};
Labels label_frames(const Profile& profile, const ViewOptions& view);

}  // namespace hotseam::output
