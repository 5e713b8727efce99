#pragma once

#include <string_view>

namespace hotseam::output {

// The viewer, on either side of the profile's JSON. viewer/embed.cmake generates them.
extern const std::string_view kPageBeforeData;
extern const std::string_view kPageAfterData;

}  // namespace hotseam::output
