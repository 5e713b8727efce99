#pragma once

#include <string>

#include "base/options.hpp"
#include "output/overview.hpp"
#include "output/profile.hpp"
#include "output/selection.hpp"

namespace hotseam::output {

// Tables of where the time went, as plain text.
std::string write_summary(const Profile& profile, const Selection& selection, const ViewOptions& view,
                          const Overview& overview, size_t hot_rows = 25);

}  // namespace hotseam::output
