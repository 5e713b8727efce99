#pragma once

#include <string>
#include <vector>

#include "analysis/deopt/analysis.hpp"
#include "options/options.hpp"
#include "output/page/samples.hpp"
#include "output/page/source_table.hpp"
#include "profile/profile.hpp"
#include "profile/view.hpp"

namespace hotseam::output::page {

// The DeoptData of viewer/data.js: the sites of these samples of the event deopt, and no others.
Json deopts_json(const Profile& profile, const deopt::Analysis& analysis, const SampleOrder& order,
                 const ViewOptions& options, SourceTable& sources);

// The Place of viewer/data.js.
Json place_json(const deopt::Place& place, const ViewOptions& options, SourceTable& sources);

}  // namespace hotseam::output::page
