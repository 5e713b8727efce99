#pragma once

#include <string>
#include <string_view>

#include "options/options.hpp"
#include "output/source/source_finder.hpp"
#include "recording/recording.hpp"

namespace hotseam::output {

// One HTML file that needs nothing else. It holds every event of the recording and opens on the view's. It has source
// text only if there is a finder.
std::string write_page(const recording::Recording& recording, const ViewOptions& view, source::SourceFinder* finder);

// The viewer, on either side of the profile's JSON. embed_viewer.cmake generates them.
extern const std::string_view kPageBeforeData;
extern const std::string_view kPageAfterData;

}  // namespace hotseam::output
