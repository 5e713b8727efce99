// What analyses and writers work on: a run whose stacks are of locations, each with its source frames. Nothing is
// filtered, merged or spelled yet. The texts of functions and files are printable.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "profile/frame.hpp"
#include "profile/location.hpp"
#include "recording/recording.hpp"

namespace hotseam {

using recording::Degradation;
using recording::RunInfo;
using recording::Sample;

struct Profile : recording::RunData, FrameTables {
  LocationTable locations;
  // By WalkEnd, the location at the root of a stack that ended so. That of a whole one stands for an empty stack.
  std::array<uint32_t, static_cast<size_t>(kLastWalkEnd) + 1> markers{};

  const Frame& frame_of(const Line& line) const { return frames[line.frame]; }
  const Function& function_of(const Line& line) const { return functions[frames[line.frame].function]; }
  // The frame that is really on the stack.
  const Frame& physical_frame(uint32_t location) const { return frame_of(locations[location].lines.back()); }
  uint32_t marker_of(const Sample& sample) const { return markers[static_cast<size_t>(sample.end)]; }
  static bool has_marker(const Sample& sample) { return sample.end != WalkEnd::whole || sample.stack == 0; }

  // A sample's locations from the innermost, with its marker and its compile task.
  std::vector<uint32_t> locations_of(const Sample& sample) const;
};

// The recording has its symbols by now.
Profile build_profile(recording::Recording recording);

// The compile task goes on top of the outermost frame for which this is highest.
int fitness_for_compile_task(const Frame& frame, const Function& function);

}  // namespace hotseam
