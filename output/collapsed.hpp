#pragma once

#include <string>

#include "base/options.hpp"
#include "output/profile.hpp"
#include "output/selection.hpp"

namespace hotseam::output {

// "root;caller;leaf COUNT", a line for each stack, sorted frame by frame.
std::string write_collapsed(const Profile& profile, const Selection& selection, const ViewOptions& view);

}  // namespace hotseam::output
