// The parts of a comparison. By now it has its basis and its scales.
#pragma once

#include "analysis/diff/side.hpp"

namespace hotseam::diff {

// Also finds the common factor.
Status add_tables(Comparison& comparison, const Both<Side>& sides, const Settings& settings);

void add_graph(Comparison& comparison, const Both<Side>& sides, const ViewOptions& options);

}  // namespace hotseam::diff
