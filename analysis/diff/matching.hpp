// Makes the same code read the same on both sides, and says where it cannot.
#pragma once

#include <string>
#include <vector>

#include "analysis/diff/side.hpp"

namespace hotseam::diff {

// Where only one side has a library's DWARF, takes its inlined frames and lines away. Returns the caveats.
std::vector<Degradation> level_debug_info(Both<Input>& inputs);

// Takes the ids out of threads' names, and the addresses out of unnamed code unless both sides have the same build.
void drop_run_specific_names(View& view, const Both<Input>& inputs);

// What is left that makes the two differ for no reason in the program.
std::vector<Degradation> mismatches(const Both<Input>& inputs, const Both<Side>& sides);

}  // namespace hotseam::diff
