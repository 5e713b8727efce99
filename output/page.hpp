#pragma once

#include <string>
#include <string_view>

#include "base/options.hpp"
#include "output/overview.hpp"
#include "output/profile.hpp"
#include "output/selection.hpp"

namespace hotseam::output {

// The flame graph, as one HTML file that needs nothing else.
std::string write_page(const Profile& profile, const Selection& selection, const ViewOptions& view,
                       const Overview& overview);

// The viewer, on either side of the profile's JSON. embed_viewer.cmake generates them.
extern const std::string_view kPageBeforeData;
extern const std::string_view kPageAfterData;

}  // namespace hotseam::output
