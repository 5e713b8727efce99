#pragma once

#include <string>

#include "analysis/findings/findings.hpp"
#include "options/options.hpp"
#include "output/words/overview.hpp"
#include "profile/selection.hpp"
#include "profile/view.hpp"

namespace hotseam::output {

// The title, the findings if there are any, the facts and the caveats, as plain text.
std::string write_overview(const Overview& overview, const findings::Findings* found = nullptr);

// The one of these tables that has the application's lines.
std::string write_charged_lines(const View& view, const Selection& selection, const ViewOptions& options, size_t rows);

// Tables of where the samples fell, as plain text.
std::string write_tables(const View& view, const Selection& selection, const ViewOptions& options,
                         size_t hot_rows = 25);

}  // namespace hotseam::output
