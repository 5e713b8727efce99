#pragma once

#include <string>
#include <vector>

#include "options/options.hpp"
#include "profile/view.hpp"

namespace hotseam::output {

// A frame's label and ever shorter forms of it, as the page has them. The method's own name is the last thing to go.
std::vector<std::string> label_forms(const View& view, const Frame& frame, const ViewOptions& options);

}  // namespace hotseam::output
