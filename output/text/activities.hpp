#pragma once

#include "analysis/activity/split.hpp"

namespace hotseam::output {

// As plain text. `total` is the option of that name.
std::string write_split(const activity::Split& split, bool total);

}  // namespace hotseam::output
