// The forms of a comparison between groups of runs.
#pragma once

#include "analysis/gate/gate.hpp"

namespace hotseam::output::diff {

// One sentence.
std::string describe_verdict(const gate::Outcome& outcome);

std::string write_groups_text(const gate::Outcome& outcome, size_t rows);
std::string write_groups_markdown(const gate::Outcome& outcome, size_t rows);
std::string write_groups_json(const gate::Outcome& outcome);

}  // namespace hotseam::output::diff
