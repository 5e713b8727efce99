#pragma once

#include <string>
#include <vector>

#include "options/options.hpp"
#include "output/page/source_table.hpp"
#include "profile/view.hpp"
#include "recording/recording.hpp"

namespace hotseam::output::page {

// The DeoptData of viewer/data.js: the sites of these samples of the event deopt, and no others.
std::string deopts_json(const recording::Recording& recording, const std::vector<Sample>& samples,
                        const ViewOptions& view, SourceTable& sources);

}  // namespace hotseam::output::page
