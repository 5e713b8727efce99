#pragma once

#include <string>

#include "options/options.hpp"
#include "output/words/overview.hpp"
#include "profile/selection.hpp"
#include "profile/view.hpp"

namespace hotseam::output {

// The title, the facts and the caveats, as plain text.
std::string write_overview(const Overview& overview);

// The overview and then tables of where the samples fell, as plain text.
std::string write_summary(const View& view, const Selection& selection, const ViewOptions& options,
                          const Overview& overview, size_t hot_rows = 25);

}  // namespace hotseam::output
